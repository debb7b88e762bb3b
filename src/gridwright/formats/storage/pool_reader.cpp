#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>

namespace gridwright {
namespace {

constexpr double largest_amount = 1e15;

bool has_key(const Datum& record, std::string_view key) { return contains(record.keys(), key); }

/// As Python takes it, to which even the text "False" is true.
bool is_truthy(const Datum& value) {
  return (!std::isnan(value.number()) && value.number() != 0) || !value.text().empty() || !value.items().empty();
}

double number_in(const Datum& capabilities, std::string_view key, double otherwise) {
  const Datum& value = capabilities[key];
  if (value.is_null()) return otherwise;
  const double number = parse_number(trim(value.text())).value_or(value.number());
  if (std::abs(number) <= largest_amount) return number;
  throw InputError("{} must be a number up to 1e15{}", key, value.text().empty() ? "" : ", not " + quote(value.text()));
}

double capacity_in(const Datum& capabilities, std::string_view key, double if_null) {
  if (is_one_of(capabilities[key].text(), "infinite unknown")) return unmeasured;
  return number_in(capabilities, key, has_key(capabilities, key) ? if_null : 0);
}

double promise_in(const Datum& capabilities, std::string_view key, double otherwise) {
  if (equal_ignoring_case(capabilities[key].text(), "infinite")) return unmeasured;
  if (equal_ignoring_case(capabilities[key].text(), "unknown")) return otherwise;
  const double amount = number_in(capabilities, key, otherwise);
  if (amount < 0) throw InputError("{} is negative", key);
  return amount;
}

double ratio_of(const StoragePool& pool, double otherwise) {
  constexpr double automatic_at_first = 20;
  constexpr std::string_view key = "max_over_subscription_ratio";
  if (!pool.is_thin || !pool.is_measured()) return 1;
  if (!is_truthy(pool.capabilities[key])) return otherwise;
  if (pool.capabilities[key].text() != "auto") return number_in(pool.capabilities, key, otherwise);
  // Cinder throws if the pool reports 1 GiB more free than it has, or null.
  const double ratio = 1 + pool.provisioned / (pool.total - pool.free + 1);
  return pool.provisioned == 0 || !std::isfinite(ratio) ? automatic_at_first : ratio;
}

std::string spec_text(const JsonValue& value) {
  const Datum& datum = value.datum();
  if (datum.kind() == Datum::Kind::flag) return value.flag() ? "True" : "False";
  return datum.kind() == Datum::Kind::number ? fmt::format("{}", datum.number()) : value.text();
}

VolumeType type_of(const JsonValue& specs) {
  if (specs.datum().kind() != Datum::Kind::record) throw specs.error("must be an object of extra specs");
  VolumeType type;
  for (const std::string& key : specs.datum().keys()) {
    const std::string& value = type.extra_specs.emplace_back(key, spec_text(specs[key])).second;
    if (key == "provisioning:type") type.is_thick = value == "thick";
    if (key != "RESKEY:availability_zones") continue;
    for (const std::string_view zone : split(value, ",")) type.zones.emplace_back(zone);
  }
  return type;
}

}  // namespace

StoragePool pool_of(std::string name, Datum capabilities, const PoolDefaults& defaults) {
  StoragePool pool{.name = std::move(name), .capabilities = std::move(capabilities)};
  const Datum& given = pool.capabilities;
  pool.total = capacity_in(given, "total_capacity_gb", 0);
  pool.free = capacity_in(given, "free_capacity_gb", std::nan(""));
  pool.allocated = number_in(given, "allocated_capacity_gb", 0);
  pool.provisioned = number_in(given, "provisioned_capacity_gb", pool.allocated);
  pool.reserved_percentage = number_in(given, "reserved_percentage", 0);
  pool.is_thin = is_truthy(given["thin_provisioning_support"]);
  pool.ratio = ratio_of(pool, defaults.ratio);
  pool.iops = promise_in(given, "max_iops", defaults.iops);
  pool.throughput = promise_in(given, "max_throughput", defaults.throughput);
  pool.unlisted_size = std::max(0.0, given["allocated_capacity_gb"].is_null() ? pool.provisioned : pool.allocated);
  return pool;
}

void read_pools(Input& input, const PoolDefaults& defaults, Storage& storage) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  const JsonValue list = root.is_list() ? root : root["pools"];
  if (list.items().empty() || list.datum().items().size() > most_pools) {
    throw list.error(fmt::format("must have from 1 to {} pools", format_number(most_pools)));
  }
  Names seen;
  for (const JsonValue& entry : list.items()) {
    const std::string& name = entry["name"].text();
    const std::size_t expected = seen.size();
    if (seen.intern(name) != expected) throw entry["name"].error("is empty or stands twice: " + quote(name));
    if (entry.datum()["capabilities"].kind() != Datum::Kind::record) {
      throw entry.error("has no capabilities; ask Cinder for get_pools?detail=True");
    }
    try {
      storage.pools.push_back(pool_of(name, entry.datum()["capabilities"], defaults));
    } catch (const InputError& fault) {
      throw InputError(root.place(), "pool {}: {}", quote(name), fault.what());
    }
  }
}

std::map<std::string, std::string, std::less<>> read_backend_zones(Input& input, std::vector<std::string>& notices) {
  std::map<std::string, std::string, std::less<>> zones;
  const Datum document = read_json_members(input, [&](std::string_view backend, const Datum& zone) {
    if (!zones.emplace(backend, zone.text()).second)
      throw InputError(Place{input.name()}, "the back end {} stands twice", quote(backend));
  });
  const JsonValue root(document, input.name());
  if (!root.is_list()) {
    if (zones.empty()) throw root.error(R"(must give back ends their zones, as in {"host@backend": "az1"})");
    return zones;
  }
  for (const JsonValue& service : root.items()) {
    if (service.has("Binary") && service["Binary"].text() != "cinder-volume") continue;
    zones[service["Host"].text()] = service["Zone"].text();
    if (service.datum()["Status"].text() != "disabled" && service.datum()["State"].text() != "down") continue;
    notices.push_back(root.place().locate(fmt::format(
        "{} is disabled or down, but any pool that is listed for it is used", quote(service["Host"].text()))));
  }
  return zones;
}

void read_zones(Input& input, Storage& storage, std::vector<std::string>& notices) {
  const auto zones = read_backend_zones(input, notices);
  for (StoragePool& pool : storage.pools) {
    const std::string_view name = pool.name;
    auto found = zones.find(name);
    for (const char mark : {'#', '@'}) {
      if (found == zones.end()) found = zones.find(name.substr(0, name.find(mark)));
    }
    if (found == zones.end() || found->second.empty()) {
      throw InputError(Place{input.name()}, "there is no zone for {}; add its back end", quote(name));
    }
    pool.zone = storage.zones.intern(found->second);
  }
}

std::vector<std::string> read_volume_types(Input& input, Storage& storage) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  std::vector<std::string> names;
  const auto define = [&](const std::string& name, const VolumeType& type) {
    const auto named = std::ranges::find(storage.types, names.emplace_back(name), &VolumeType::name);
    if (named != storage.types.end() && !name.empty()) (*named = type).name = name;
  };
  if (!root.is_list() && document["volume_types"].kind() != Datum::Kind::list) {
    if (document.kind() != Datum::Kind::record) throw root.error("must be an object of types and their extra specs");
    for (const std::string& name : document.keys()) define(name, root.has(name) ? type_of(root[name]) : VolumeType());
    return names;
  }
  const JsonValue list = root.is_list() ? root : root["volume_types"];
  for (const JsonValue& entry : list.items()) {
    const bool is_clients = entry.has("Name");
    const char* specs = is_clients ? "Properties" : "extra_specs";
    if (!entry.has(specs)) throw entry.error("has no extra specs; list the types as an administrator, with --long");
    define(entry[is_clients ? "Name" : "name"].text(), type_of(entry[specs]));
    if (const char* id = is_clients ? "ID" : "id"; entry.has(id)) define(entry[id].text(), type_of(entry[specs]));
  }
  return names;
}

}  // namespace gridwright
