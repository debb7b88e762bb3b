#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/storage/extra_specs.hpp>

namespace gridwright {
namespace {

bool is_text(const Datum& value) { return value.kind() == Datum::Kind::text; }

/// As oslo's `bool_from_string`, to which anything else is false.
bool reads_as_true(std::string_view text) { return is_one_of(trim(text), "1 t true on y yes"); }

template <class Value>
bool compares(const Value& a, std::string_view relation, const Value& b) {
  if (relation == "==") return a == b;
  if (relation == "!=") return a != b;
  if (relation == "<") return a < b;
  if (relation == ">") return a > b;
  return relation == "<=" ? a <= b : a >= b;
}

/// Where Cinder would throw, as for `<in>` on a number, nothing matches.
bool meets(const Datum& value, std::string_view requirement) {
  const std::vector<std::string_view> words = split(requirement, " \t\r\n");
  const std::string_view verb = words.empty() ? "" : words.front();
  const bool is_numeric = is_one_of(verb, "= == != >= <=");
  const bool is_textual = verb.starts_with('s') && is_one_of(verb.substr(1), "== != < <= > >=");
  if (!is_numeric && !is_textual && verb != "<in>" && verb != "<is>" && verb != "<or>") {
    return is_text(value) && value.text() == requirement;
  }
  if (value.is_null() || words.size() < 2) return false;
  if (is_numeric) {
    const double own = is_text(value) ? parse_number(trim(value.text())).value_or(std::nan("")) : value.number();
    const std::optional<double> asked = parse_number(words[1]);
    return asked && !std::isnan(own) && compares(own, verb, *asked);
  }
  if (verb == "<is>") {
    return (is_text(value) ? reads_as_true(value.text()) : value.number() == 1) == reads_as_true(words[1]);
  }
  if (!is_text(value)) return verb == "s!=";
  if (is_textual) return compares<std::string_view>(value.text(), verb.substr(1), words[1]);
  if (verb == "<in>") return value.text().find(words[1]) != std::string::npos;
  for (std::size_t i = 1; i < words.size(); i += 2) {
    if (words[i] == value.text()) return true;
  }
  return false;
}

/// Drivers spell some protocols in several ways, and the scheduler takes any for all.
bool protocol_meets(const Datum& protocol, std::string_view requirement) {
  for (const char* family : {"iSCSI iscsi", "FC fibre_channel fc", "NFS nfs", "NVMe-oF NVMeOF nvmeof"}) {
    const std::vector<std::string_view> spellings = split(family, " ");
    if (!contains(spellings, protocol.text())) continue;
    return std::ranges::any_of(spellings, [&](std::string_view spelling) { return meets(spelling, requirement); });
  }
  return meets(protocol, requirement);
}

bool meets_spec(const Datum& capabilities, std::string_view key, std::string_view requirement) {
  if (key.find(':') != std::string_view::npos && take_until(key, ':') != "capabilities") return true;
  const bool is_protocol = key == "storage_protocol";
  const Datum* value = &capabilities[take_until(key, ':')];
  while (!key.empty()) value = &(*value)[take_until(key, ':')];
  if (value->kind() != Datum::Kind::list) return (is_protocol ? protocol_meets : meets)(*value, requirement);
  return std::ranges::any_of(value->items(), [&](const Datum& item) { return meets(item, requirement); });
}

}  // namespace

bool has_capabilities(const StoragePool& pool, const VolumeType& type) {
  return std::ranges::all_of(type.extra_specs,
                             [&](const auto& spec) { return meets_spec(pool.capabilities, spec.first, spec.second); });
}

}  // namespace gridwright
