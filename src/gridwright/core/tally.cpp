#include <gridwright/core/tally.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {

void Tally::add(std::string_view reason, std::size_t count) {
  if (count == 0) return;
  auto found = counts_.find(reason);
  if (found == counts_.end()) found = counts_.emplace(reason, 0).first;
  found->second += count;
}

void Tally::add(const Tally& other) {
  for (const auto& [reason, count] : other.counts_) add(reason, count);
}

std::size_t Tally::operator[](std::string_view reason) const {
  const auto found = counts_.find(reason);
  return found == counts_.end() ? 0 : found->second;
}

std::size_t Tally::total() const {
  std::size_t sum = 0;
  for (const auto& [reason, count] : counts_) sum += count;
  return sum;
}

Datum Tally::to_datum() const {
  Datum record = Datum::record();
  for (const auto& [reason, count] : counts_) record.set(reason, count);
  return record;
}

std::string Tally::to_words() const {
  std::vector<std::string> parts;
  parts.reserve(counts_.size());
  for (const auto& [reason, count] : counts_)
    parts.push_back(format_number(static_cast<double>(count)) + " " + spaced(reason));
  return join(parts, ", ");
}

}  // namespace gridwright
