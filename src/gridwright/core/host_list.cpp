#include <gridwright/core/error.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

struct Range {
  std::int64_t low;
  std::int64_t high;
  std::size_t width;
};

/// Some text, and the numbers in the brackets after it.
struct Piece {
  std::string_view text;
  std::vector<Range> ranges;
};

std::vector<Piece> parse_pattern(std::string_view pattern) {
  const auto malformed = [&] { return InputError("{} is not a host list such as n[01-16],gpu1", quote(pattern)); };
  std::vector<Piece> pieces;
  for (std::string_view rest = pattern; !rest.empty();) {
    Piece& piece = pieces.emplace_back(take_while(rest, [](char c) { return c != '[' && c != ']'; }));
    if (rest.empty()) break;
    if (rest.front() != '[' || rest.find(']') == std::string_view::npos) throw malformed();
    for (std::string_view high : split(take_until(rest, ']').substr(1), ",")) {
      const bool is_range = high.find('-') != std::string_view::npos;
      const std::string_view low = is_range ? take_until(high, '-') : high;
      const Range range{parse_integer(low).value_or(-1), parse_integer(high).value_or(-1), low.size()};
      if (range.low < 0 || range.high < range.low || range.high > 1'000'000'000'000'000'000) throw malformed();
      piece.ranges.push_back(range);
    }
    if (piece.ranges.empty()) throw malformed();
  }
  return pieces;
}

double count_names(const std::vector<Piece>& pieces) {
  double names = 1;
  for (const Piece& piece : pieces) {
    double numbers = piece.ranges.empty() ? 1 : 0;
    for (const Range& range : piece.ranges) numbers += static_cast<double>(range.high - range.low) + 1;
    names *= numbers;
  }
  return names;
}

void expand(std::span<const Piece> pieces, const std::string& prefix, std::vector<std::string>& names) {
  if (pieces.empty()) return names.push_back(prefix);
  const Piece& piece = pieces.front();
  if (piece.ranges.empty()) return names.push_back(prefix + std::string(piece.text));
  for (const Range& range : piece.ranges) {
    for (std::int64_t number = range.low; number <= range.high; ++number) {
      expand(pieces.subspan(1), fmt::format("{}{}{:0{}}", prefix, piece.text, number, range.width), names);
    }
  }
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  constexpr std::size_t most_brackets = 16;
  constexpr std::size_t longest_name = 255;
  std::vector<std::string> names;
  for (std::string_view rest = list; !rest.empty(); rest.remove_prefix(rest.empty() ? 0 : 1)) {
    bool in_brackets = false;
    const std::string_view pattern = take_while(rest, [&](char c) {
      if (c == '[' || c == ']') in_brackets = c == '[';
      return in_brackets || (c != ',' && !is_blank(c));
    });
    if (pattern.empty()) continue;
    const std::vector<Piece> pieces = parse_pattern(pattern);
    std::size_t length = 0;
    for (const Piece& piece : pieces) length += piece.text.size() + (piece.ranges.empty() ? 0 : piece.ranges[0].width);
    if (pieces.size() > most_brackets || length > longest_name)
      throw InputError("the host name {} is too long", quote(pattern));
    if (static_cast<double>(names.size()) + count_names(pieces) > most_hosts) {
      throw InputError("{} names more than the {} allowed", quote(list), format_count(most_hosts, "host"));
    }
    expand(pieces, "", names);
  }
  return names;
}

NumberedName::NumberedName(std::string_view name) : stem(name) {
  constexpr std::size_t most_digits = 9;
  while (!stem.empty() && is_digit(stem.back()) && name.size() - stem.size() < most_digits) stem.remove_suffix(1);
  digits = name.substr(stem.size());
  number = parse_integer(digits).value_or(-1);
}

void HostListWriter::add(const NumberedName& name) {
  const bool has_same_stem = last_ != nullptr && last_->number >= 0 && name.number >= 0 && last_->stem == name.stem;
  // n9 leads on to n10, and n09 too; n9 does not lead on to n010.
  const bool is_next = has_same_stem && name.number == last_->number + 1 &&
                       (name.digits.size() == first_->digits.size() ||
                        (name.digits.size() > first_->digits.size() && name.digits.front() != '0'));
  if (!is_next) {
    if (last_ != nullptr) {
      has_same_stem ? close_range() : close_stem();
      out_ += ',';
    }
    if (!has_same_stem) {
      out_ += name.stem;
      bracket_ = out_.size();
    }
    out_ += name.digits;
    first_ = &name;
  }
  last_ = &name;
  ++names_of_stem_;
}

void HostListWriter::finish() {
  if (last_ != nullptr) close_stem();
  last_ = nullptr;
}

void HostListWriter::close_range() {
  if (last_ != first_) (out_ += '-') += last_->digits;
}

void HostListWriter::close_stem() {
  close_range();
  if (names_of_stem_ > 1) out_.insert(bracket_, 1, '[') += ']';
  names_of_stem_ = 0;
}

}  // namespace gridwright
