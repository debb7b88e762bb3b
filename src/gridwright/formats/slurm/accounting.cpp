#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

const Place in_the_log{"the log", 1};

std::vector<std::string> names_in(const Names& names) {
  const std::vector<std::string_view> all = names.all();
  return {all.begin(), all.end()};
}

void read_one_qos(const Record& record, Reading& reading) {
  Qos& qos = reading.cluster.qos.emplace_back(Qos{record.name});
  QosRules& rules = reading.config.rules.qos.emplace_back();
  if (const Entry* priority = record.take("Priority")) qos.priority = priority->number();
  if (const Entry* factor = record.take("UsageFactor")) rules.usage_factor = factor->number();
  if (Entry* flags = record.take("Flags")) {
    flags->expect_only(
        "OverPartQOS PartitionTimeLimit PartitionMaxNodes PartitionMinNodes NoReserve DenyOnLimit UsageFactorSafe");
    qos.lifts_max_time = flags->has("PartitionTimeLimit");
    rules.never_reserves = flags->has("NoReserve");
  }
}

/// Jobs that name no QoS get their association's default, or else `normal`, or else the first that their partition
/// allows.
void add_default_qos(Reading& reading) {
  Cluster& cluster = reading.cluster;
  const auto add = [&](const Credentials& pattern, const std::string& name) {
    cluster.default_names.push_back({pattern, Credential::qos, name});
  };
  for (const Record& user : reading.records.all(Kind::user)) {
    Credentials pattern = pattern_of(Credential::user, user.name);
    pattern[Credential::account] = user.account;
    if (const Entry* given = user.take("DefaultQOS DefQOS")) add(pattern, given->value);
  }
  for (const Record& account : reading.records.all(Kind::account)) {
    if (const Entry* given = inherited(reading.records, account, "DefaultQOS DefQOS"))
      add(pattern_of(Credential::account, account.name), given->value);
  }
  for (const Partition& partition : cluster.partitions) {
    const std::vector<std::string>& allowed = partition.allowed[Credential::qos];
    if (!allowed.empty() && !contains(allowed, "normal"))
      add(pattern_of(Credential::queue, partition.name), allowed.front());
  }
  if (cluster.find_qos("normal") != nullptr) add({}, "normal");
}

/// Gives an association to each user and account of the log that has none.
void add_strangers(Reading& reading, const JobTable& jobs,
                   const std::map<std::string, std::string, std::less<>>& default_accounts) {
  Records& records = reading.records;
  const bool has_tree = !records.all(Kind::user).empty();
  Names users;
  Names accounts;
  std::set<std::array<NameId, 3>> seen;
  for (Row row = 0; row < jobs.size(); ++row) {
    if (!seen.insert({jobs.user.id(row), jobs.account.id(row), jobs.queue.id(row)}).second) continue;
    const std::string_view user = jobs.user[row];
    std::string_view account = jobs.account[row];
    if (const auto usual = default_accounts.find(user); account.empty())
      account = usual != default_accounts.end() ? std::string_view(usual->second) : "root";
    if (!records.has(Kind::account, account))
      records.named(Kind::account, accounts[accounts.intern(account)], in_the_log, "root");
    if (user.empty() || records.has(Kind::user, user, account) ||
        records.has(Kind::user, user, account, jobs.queue[row]))
      continue;
    records.named(Kind::user, user, in_the_log, account);
    users.intern(user);
  }
  if (!has_tree) return;
  reading.config.strangers.push_back({"account", names_in(accounts), "each is put under root with 1 share"});
  reading.config.strangers.push_back(
      {"association for user", names_in(users), "each gets 1 share in the account of its jobs"});
}

void add_association(const Record& record, std::uint32_t parent, Reading& reading) {
  std::vector<Association>& all = reading.config.rules.associations;
  const bool is_user = record.kind == Kind::user;
  Association added{is_user ? record.account : record.name, is_user ? record.name : "", parent};
  if (const Entry* shares = record.take("Fairshare Share Shares")) {
    added.uses_parent = is_one_of(shares->value, "parent 2147483647") && !all.empty();
    if (!added.uses_parent && !all.empty()) added.shares = shares->number();
  }
  if (const Entry* priority = inherited(reading.records, record, "Priority")) added.priority = priority->number();
  if (const Entry* usage = record.take("RawUsage")) added.usage = usage->number(0, 1e20);
  all.push_back(std::move(added));
}

/// A partition's list of accounts also covers those below them.
void add_descendants(std::vector<std::string>& names, const std::vector<Association>& associations) {
  if (names.empty()) return;
  std::set<std::string> covered(names.begin(), names.end());
  for (const Association& each : associations) {
    if (each.user.empty() && covered.contains(associations[each.parent].account) && covered.insert(each.account).second)
      names.push_back(each.account);
  }
}

}  // namespace

const Record* parent_of(Records& records, const Record& record) {
  return record.kind == Kind::account && record.name == "root"
             ? nullptr
             : &records.named(Kind::account, record.account, record.place);
}

Entry* inherited(Records& records, const Record& record, std::string_view keys) {
  for (const Record* level = &record; level != nullptr; level = parent_of(records, *level)) {
    if (Entry* entry = level->take(keys)) return entry;
  }
  return nullptr;
}

void read_qos(Reading& reading) {
  Records& records = reading.records;
  const JobTable* jobs = reading.sources.jobs;
  const bool has_table = !records.all(Kind::qos).empty();
  Names strangers;
  Names used;
  for (Row row = 0; jobs != nullptr && row < jobs->size(); ++row)
    used.intern(jobs->qos.id(row) != 0 ? jobs->qos[row] : "normal");
  for (const std::string_view name : used.all()) {
    const auto is_set = [&] { return contains(records.overrides(Kind::qos), name, &Record::name); };
    if (!records.has(Kind::qos, name) && name != "normal" && !is_set()) strangers.intern(name);
    records.named(Kind::qos, name, in_the_log);
  }
  if (has_table) reading.config.strangers.push_back({"QoS", names_in(strangers), "each has priority 0 and no limits"});
  records.apply_overrides(Kind::qos, "*");
  for (const Record& record : records.all(Kind::qos)) read_one_qos(record, reading);
}

void read_associations(Reading& reading) {
  constexpr std::size_t deepest = 100;
  Records& records = reading.records;
  Rules& rules = reading.config.rules;
  std::map<std::string, std::string, std::less<>> default_accounts;
  for (const Record& user : records.all(Kind::user)) default_accounts.emplace(user.name, user.account);
  for (const std::deque<Record>* users : {&std::as_const(records.all(Kind::user)), &records.overrides(Kind::user)}) {
    for (const Record& user : *users) {
      if (const Entry* given = user.take("DefaultAccount")) default_accounts[user.name] = given->value;
    }
  }
  const JobTable* jobs = reading.sources.jobs;
  if (jobs != nullptr) add_strangers(reading, *jobs, default_accounts);
  for (const auto& [user, account] : default_accounts)
    reading.cluster.default_names.push_back({pattern_of(Credential::user, user), Credential::account, account});
  reading.cluster.default_names.push_back({{}, Credential::account, "root"});
  records.apply_overrides(Kind::account);
  records.apply_overrides(Kind::user);

  rules.associations.clear();
  std::map<std::string, std::uint32_t> positions;
  std::vector<std::size_t> depths;
  for (const Record& account : records.all(Kind::account)) {
    const std::uint32_t parent = depths.empty() ? 0 : positions[account.account];
    depths.push_back(depths.empty() ? 0 : depths[parent] + 1);
    if (depths.back() > deepest) throw InputError(account.place, "accounts are nested more than {} deep", deepest);
    positions[account.name] = rules.associations.size();
    add_association(account, parent, reading);
  }
  for (const Record& user : records.all(Kind::user)) {
    rules.users[{user.name, user.account, user.partition}] = rules.associations.size();
    add_association(user, positions[user.account], reading);
  }
  // sshare gives an account's usage together with that of all below it.
  for (const Association& each : std::span(rules.associations).subspan(1)) {
    double& above = rules.associations[each.parent].usage;
    above = std::max(above - each.usage, 0.0);
  }
  for (Partition& partition : reading.cluster.partitions) {
    add_descendants(partition.allowed[Credential::account], rules.associations);
    add_descendants(partition.denied[Credential::account], rules.associations);
  }
  add_default_qos(reading);
}

}  // namespace gridwright::slurm
