#include <fmt/core.h>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/logs/log_format.hpp>

namespace gridwright::logs {

void LogReader::remark_on(std::size_t count, std::string_view noun, std::string_view remark) {
  if (count > 0) log_.notices.push_back(fmt::format("{}: {}", format_count(count, noun), remark));
}

}  // namespace gridwright::logs
