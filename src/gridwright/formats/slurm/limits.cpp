#include <algorithm>
#include <array>
#include <map>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

enum class Of : std::uint8_t { group, job, user, account };
enum class Counts : std::uint8_t { jobs, wall, resources, resource_minutes };

struct LimitKey {
  std::string_view names;  ///< The first is also the family: the first level that defines it wins.
  Of of;
  Stage stage;
  Counts counts;
};

constexpr std::array<LimitKey, 15> limit_keys{{
    {"GrpJobs", Of::group, Stage::running, Counts::jobs},
    {"GrpSubmitJobs GrpSubmit", Of::group, Stage::submitted, Counts::jobs},
    {"GrpTRES", Of::group, Stage::running, Counts::resources},
    {"GrpTRESRunMins", Of::group, Stage::running, Counts::resource_minutes},
    {"MaxWall MaxWallDurationPerJob", Of::job, Stage::single, Counts::wall},
    {"MaxTRES MaxTRESPerJob", Of::job, Stage::single, Counts::resources},
    {"MaxTRESMins MaxTRESMinsPerJob", Of::job, Stage::single, Counts::resource_minutes},
    {"MaxJobs MaxJobsPU MaxJobsPerUser", Of::user, Stage::running, Counts::jobs},
    {"MaxSubmitJobs MaxSubmit MaxSubmitPU MaxSubmitJobsPU MaxSubmitJobsPerUser", Of::user, Stage::submitted,
     Counts::jobs},
    {"MaxTRESPU MaxTRESPerUser", Of::user, Stage::running, Counts::resources},
    {"MaxTRESRunMinsPU MaxTRESRunMinsPerUser", Of::user, Stage::running, Counts::resource_minutes},
    {"MaxJobsPA MaxJobsPerAccount", Of::account, Stage::running, Counts::jobs},
    {"MaxSubmitPA MaxSubmitJobsPA MaxSubmitJobsPerAccount", Of::account, Stage::submitted, Counts::jobs},
    {"MaxTRESPA MaxTRESPerAccount", Of::account, Stage::running, Counts::resources},
    {"MaxTRESRunMinsPA MaxTRESRunMinsPerAccount", Of::account, Stage::running, Counts::resource_minutes},
}};

constexpr std::array<std::pair<std::string_view, Measure>, 5> resources{{{"cpu", Measure::cores},
                                                                         {"node", Measure::nodes},
                                                                         {"mem", Measure::memory},
                                                                         {"gres/gpu", Measure::gpus},
                                                                         {"billing", Measure::billing}}};

/// A limit that is not yet tied to any jobs.
struct Limit {
  LimitRule rule;
  Of of;
};

/// As with sacctmgr, a list changes only the resources that it names.
void read_resources(Entry& entry, std::map<std::size_t, double>& amounts) {
  for (std::string_view amount : split(entry.value, ",")) {
    if (amount.find('=') == std::string_view::npos) throw entry.malformed("a list such as cpu=64,gres/gpu=4");
    const std::string_view name = trim(take_until(amount, '='));
    const auto* const found =
        std::ranges::find_if(resources, [name](auto each) { return equal_ignoring_case(each.first, name); });
    if (found == resources.end()) {
      entry.judge(Effect::not_modelled,
                  fmt::format("only cpu, node, mem, gres/gpu and billing count, and {} does not", quote(name)));
    } else if (is_unlimited(amount)) {
      amounts.erase(found - resources.begin());
    } else {
      // Slurm abbreviates any count as it does memory: 2K is 2,048.
      const bool has_unit = !amount.empty() && is_letter(amount.back());
      amounts[found - resources.begin()] = found->second == Measure::memory ? entry.mebibytes_of(amount)
                                           : has_unit                       ? entry.mebibytes_of(amount) * 1024 * 1024
                                                                            : entry.number_of(amount);
    }
  }
}

std::vector<Limit> limits_of(const Record& record) {
  std::vector<Limit> limits;
  for (const LimitKey& key : limit_keys) {
    const std::vector<Entry*> entries = record.take_all(key.names);
    if (entries.empty()) continue;
    const std::string name(key.names.substr(0, key.names.find(' ')));
    const auto add = [&](const std::string& counter, Measure measure, double value) {
      const bool is_timed = key.counts == Counts::resource_minutes;
      limits.push_back({{.counter = is_timed ? counter + " (in seconds)" : counter,
                         .measure = measure,
                         .stage = key.stage,
                         .hard = value * (is_timed ? minute : 1),
                         .family = counter,
                         .is_times_seconds = is_timed},
                        key.of});
    };
    if (key.counts >= Counts::resources) {
      std::map<std::size_t, double> amounts;
      for (Entry* entry : entries) read_resources(*entry, amounts);
      for (const auto& [index, amount] : amounts)
        add(fmt::format("{} {}", name, resources[index].first), resources[index].second, amount);
    } else if (const Entry& last = *entries.back(); !is_unlimited(last.value)) {
      key.counts == Counts::wall ? add(name, Measure::wall_seconds, last.duration())
                                 : add(name, Measure::jobs, last.count(0, 2e9));
    }
  }
  return limits;
}

bool is_limit_key(std::string_view key) {
  return std::ranges::any_of(limit_keys, [key](const LimitKey& limit) { return is_one_of(key, limit.names); });
}

class LimitReader {
 public:
  explicit LimitReader(Reading& reading) : records_(reading.records), cluster_(reading.cluster) {}

  /// In order of precedence.
  void read() {
    for (const Record& qos : records_.all(Kind::qos)) {
      if (has_flag(qos, "OverPartQOS")) add_qos(qos, pattern_of(Credential::qos, qos.name));
    }
    for (const Record& partition : records_.all(Kind::partition)) add_partition_qos(partition);
    for (std::size_t i = 0; i < cluster_.qos.size(); ++i) {
      const Record& qos = records_.all(Kind::qos)[i];
      if (!has_flag(qos, "OverPartQOS")) add_qos(qos, pattern_of(Credential::qos, qos.name));
      if (const Entry* wall = qos.find("MaxWall MaxWallDurationPerJob"))
        cluster_.qos[i].default_time = wall->duration();
    }
    for (const Record& user : records_.all(Kind::user)) add_user(user);
    for (const Record& account : records_.all(Kind::account)) add_account(account);
    append_all(cluster_.limits, of_root_);
  }

  void read_partition_sizes() {
    LimitRule rule{.counter = "MaxNodes", .measure = Measure::nodes, .stage = Stage::single};
    for (const Record& qos : records_.all(Kind::qos)) {
      if (has_flag(qos, "PartitionMaxNodes")) add(rule, pattern_of(Credential::qos, qos.name));
    }
    for (const Record& partition : records_.all(Kind::partition)) {
      const Entry* most = partition.take("MaxNodes");
      if (most == nullptr || is_unlimited(most->value)) continue;
      rule.hard = most->count();
      add(rule, pattern_of(Credential::queue, partition.name));
    }
  }

 private:
  static bool has_flag(const Record& qos, std::string_view flag) {
    const Entry* flags = qos.find("Flags");
    return flags != nullptr && flags->has(flag);
  }

  void add(LimitRule rule, const Credentials& pattern) {
    rule.pattern = pattern;
    cluster_.limits.push_back(std::move(rule));
  }

  void add_qos(const Record& qos, const Credentials& pattern) {
    for (auto& [rule, of] : limits_of(qos)) {
      rule.counter += " in QoS " + qos.name;
      rule.per[Credential::user] = of == Of::user;
      rule.per[Credential::account] = of == Of::account;
      add(rule, pattern);
    }
  }

  void add_partition_qos(const Record& partition) {
    Entry* name = partition.take("QOS");
    if (name == nullptr || name->value.empty()) return;
    if (!records_.has(Kind::qos, name->value))
      return name->judge(Effect::not_modelled, "no QoS of this name is defined");
    const Record& qos = records_.named(Kind::qos, name->value, name->place);
    add_qos(qos, pattern_of(Credential::queue, partition.name));
    if (const Entry* wall = qos.find("MaxWall MaxWallDurationPerJob")) {
      Seconds& usual = std::ranges::find(cluster_.partitions, partition.name, &Partition::name)->default_time;
      usual = std::min(usual, wall->duration());
    }
  }

  void add_user(const Record& user) {
    Credentials pattern = pattern_of(Credential::user, user.name);
    pattern[Credential::account] = user.account;
    pattern[Credential::queue] = user.partition;
    for (auto& [rule, of] : limits_of(user)) {
      if (of == Of::group) rule.family += " of the user";
      rule.per[Credential::user] = rule.per[Credential::account] = of != Of::job;
      rule.per[Credential::queue] = of != Of::job && !user.partition.empty();
      add(rule, pattern);
    }
  }

  /// A Grp limit is on an account with all that is below it. Any other is inherited, and holds for each user.
  void add_account(const Record& account) {
    for (const Record* level = &account; level != nullptr; level = parent_of(records_, *level)) {
      const auto [limits, is_new] = of_accounts_.try_emplace(level);
      if (is_new) limits->second = limits_of(*level);
      if (level != &account && level->name == "root") break;
      for (auto [rule, of] : limits->second) {
        if (of == Of::group) rule.family = rule.counter += " of account " + level->name;
        rule.per[Credential::user] = of == Of::user;
        rule.per[Credential::account] = of >= Of::user;
        rule.pattern[Credential::account] = level->name == "root" ? "" : account.name;
        (level->name == "root" ? of_root_ : cluster_.limits).push_back(rule);
      }
    }
  }

  Records& records_;
  Cluster& cluster_;
  std::map<const Record*, std::vector<Limit>> of_accounts_;
  std::vector<LimitRule> of_root_;  ///< They match every job, so they come last.
};

}  // namespace

std::vector<std::string_view> limit_key_names() {
  std::vector<std::string_view> names;
  for (const LimitKey& key : limit_keys) append_all(names, split(key.names, " "));
  return names;
}

void read_limits(Reading& reading) {
  Entry* enforced = reading.records.global.take("AccountingStorageEnforce");
  if (enforced != nullptr) enforced->expect_only("associations limits qos safe all wckeys nojobs nosteps none 0 1 2");
  LimitReader reader(reading);
  if (enforced != nullptr && enforced->has("limits safe all 2")) {
    reader.read();
  } else {
    bool has_limits = false;
    for (Entry& entry : reading.records.entries()) {
      if (entry.kind < Kind::qos || !is_limit_key(entry.key)) continue;
      entry.judge(Effect::irrelevant, "limits act only with AccountingStorageEnforce=limits");
      has_limits = true;
    }
    if (has_limits)
      reading.config.traps.emplace_back(
          "associations or QoS have limits, but none acts: AccountingStorageEnforce does not include limits");
  }
  reader.read_partition_sizes();
}

}  // namespace gridwright::slurm
