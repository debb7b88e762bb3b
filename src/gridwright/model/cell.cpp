#include <cmath>
#include <vector>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

std::optional<double> parse_instant(std::string_view text, const Clock& clock) {
  if (const auto seconds = parse_number(text)) return seconds;
  if (const auto date = parse_date(text, clock.zone, clock.date_order)) {
    if (!clock.origin) throw InputError("{} is a date, but this workload's clock has no calendar", quote(text));
    return *date - *clock.origin;
  }
  // Without its colon, "2025-13" is a wrong month rather than 2,025 days and 13 hours.
  const std::size_t dash = text.find('-');
  return dash == 4 && text.find(':') == std::string_view::npos ? std::nullopt : parse_duration(text);
}

std::optional<double> parse_as(CellType type, std::string_view text, const Clock& clock) {
  switch (type) {
    case CellType::instant:
      return parse_instant(text, clock);
    case CellType::duration:
      return parse_duration(text);
    case CellType::flag: {
      const auto flag = parse_flag(text);
      return flag ? std::optional(*flag ? 1.0 : 0.0) : std::nullopt;
    }
    case CellType::bytes:
      return parse_bytes(text);
    case CellType::mebibytes: {
      const auto size = parse_bytes(text, mebibyte);
      return size ? std::optional(*size / mebibyte) : size;
    }
    default:
      return parse_number(text);
  }
}

std::string_view expectation(CellType type) {
  switch (type) {
    case CellType::instant:
      return "a time: seconds up to 1e12, or a date such as 2025-03-01 14:00";
    case CellType::duration:
      return "a duration: seconds from 0 to 1e12, 90m or 1:30:00";
    case CellType::count:
      return "a whole number from 0 to 2,147,483,647";
    case CellType::flag:
      return "yes or no";
    case CellType::bytes:
    case CellType::mebibytes:
      return "a size such as 512 or 4GiB";
    default:
      return "a number from 0 to 1e30";
  }
}

}  // namespace

bool is_valid_cell(CellType type, double value) {
  switch (type) {
    case CellType::instant:
      return std::abs(value) <= longest_time;
    case CellType::duration:
      return value >= 0 && value <= longest_time;
    case CellType::count:
      return value >= 0 && value < 0x1p31 && value == static_cast<std::int32_t>(value);
    case CellType::flag:
      return value == 0 || value == 1;
    default:
      return value >= 0 && value <= 1e30;
  }
}

double parse_cell(CellType type, std::string_view text, const Clock& clock) {
  const auto value = parse_as(type, text, clock);
  if (!value || !is_valid_cell(type, *value)) throw InputError("{} is not {}", quote(text), expectation(type));
  return *value;
}

JobState parse_state_cell(std::string_view text) {
  if (const auto state = parse_job_state(text)) return *state;
  std::vector<std::string_view> names;
  for (int state = 1; state <= static_cast<int>(JobState::rejected); ++state) {
    names.push_back(to_string(static_cast<JobState>(state)));
  }
  throw InputError("unknown state {}; {}", quote(text), suggest(text, names));
}

}  // namespace gridwright
