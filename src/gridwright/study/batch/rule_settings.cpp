#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/study/batch/node_settings.hpp>
#include <gridwright/study/batch/rule_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr ByCredential<std::string_view> list_names{{"users", "groups", "accounts", "queues", "qos"}};

std::vector<Setting> with_access_lists(std::string_view help, std::vector<Setting> settings) {
  for (const std::string_view name : list_names.items) settings.push_back(names_setting(name, help));
  return settings;
}

std::vector<Setting> with_span(std::vector<Setting> more) {
  more.insert(
      more.begin(),
      {
          {"start", text, "", "When it begins: a date, or a time on the workload's clock. By default from the first."},
          {"end", text, "", "When it ends. By default never."},
          positive({"duration", duration, "", "In place of `end`."}),
      });
  return with_node_selection(std::move(more));
}

Setting limit_setting() {
  std::vector<Setting> members{
      choice_setting("measure",
                     {"jobs", "cores", "nodes", "memory", "gpus", "equivalents", "core_seconds", "wall_seconds"},
                     "What it counts. Memory is MiB; the last two count what is left of each job's limit."),
      choice_setting(
          "counts", {"running", "submitted", "single"},
          "Running jobs, so that a job waits; or waiting and running ones, or the job alone, so that it is rejected."),
      {.name = "per",
       .type = choice,
       .help = "There is a total for each name of these.",
       .is_list = true,
       .choices = {"user", "group", "account", "queue", "qos"}},
      {"soft", number, "", "Above this a job starts only where no other can."},
  };
  for (const Credential kind : all_credentials)
    members.push_back({to_string(kind), text, "", "It applies only to the jobs that have this name."});
  members.push_back({"max", number, "", "The hard limit."});
  return entries_setting(
      "limit",
      "A limit on jobs. Of those that differ only in their names and values, the one with the most names applies.",
      std::move(members));
}

template <class Named>
Named& named(std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found != all.end() ? *found : all.emplace_back(name);
}

void read_access(const Scope& entry, ByCredential<std::vector<std::string>>& lists) {
  for (const Credential kind : all_credentials) {
    if (entry.has(list_names[kind])) lists[kind] = entry.list(list_names[kind]);
  }
}

Span read_span(const Scope& entry, const Cluster& cluster) {
  const auto time = [&](std::string_view name, Time otherwise) {
    if (!entry.has(name)) return otherwise;
    return entry.parsed(name, [&](const std::string& value) {
      return Time(parse_cell(CellType::instant, value, {cluster.zone, {}, cluster.origin}));
    });
  };
  Span span{time("start", Time::dawn()), time("end", Time::never())};
  if (entry.has("duration") && !entry.has("start")) throw entry.error("duration", "it needs a start");
  if (entry.has("duration") && !entry.has("end")) span.end = span.start + entry.number("duration");
  if (span.end <= span.start) throw entry.error("end", "it must be after the start");
  return span;
}

Seconds time_of_day(const Scope& entry, std::string_view name) {
  const std::string& value = entry.text(name);
  const Seconds time = parse_duration(std::ranges::count(value, ':') == 1 ? value + ":00" : value).value_or(forever);
  if (time > day) throw entry.error(name, quote(value) + " is not a time of day such as 08:00");
  return time;
}

void read_partition(const Scope& entry, Cluster& cluster) {
  const bool keeps_nodes = cluster.find_partition(entry.name()) != nullptr && !selects_nodes(entry);
  const NodeSet nodes = selected_nodes(entry, cluster);
  Partition& partition = named(cluster.partitions, entry.name());
  if (!keeps_nodes) partition.nodes = nodes;
  partition.max_time = entry.number_or("max_time", partition.max_time);
  partition.default_time = entry.number_or("default_time", partition.default_time);
  partition.priority = entry.number_or("priority", partition.priority);
  partition.is_exclusive = entry.number_or("exclusive", partition.is_exclusive ? 1 : 0) != 0;
  read_access(entry, partition.allowed);
  if (entry.has("default") && entry.flag("default"))
    cluster.default_names.insert(cluster.default_names.begin(), {{}, Credential::queue, entry.name()});
}

void read_qos(const std::vector<Scope>& entries, Cluster& cluster) {
  for (const Scope& entry : entries) {
    Qos& qos = named(cluster.qos, entry.name());
    qos.priority = entry.number_or("priority", qos.priority);
    qos.is_exclusive = entry.number_or("exclusive", qos.is_exclusive ? 1 : 0) != 0;
    if (entry.has("preempts")) qos.preempts = entry.list("preempts");
  }
  for (const Scope& entry : entries) {
    std::vector<std::string> reached = cluster.find_qos(entry.name())->preempts;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      if (reached[i] == entry.name())
        throw entry.error("preempts", "this leads back to itself, so jobs would stop each other for ever");
      const Qos* next = cluster.find_qos(reached[i]);
      for (std::size_t k = 0; next != nullptr && k < next->preempts.size(); ++k) {
        if (!contains(reached, next->preempts[k])) reached.push_back(next->preempts[k]);
      }
    }
  }
}

LimitRule read_limit(const Scope& entry) {
  LimitRule rule;
  rule.measure = entry.choice<Measure>("measure");
  rule.stage = std::array{Stage::running, Stage::submitted, Stage::single}[entry.choice<std::size_t>("counts")];
  rule.soft = entry.number_or("soft", no_limit);
  rule.hard = entry.has("soft") ? entry.number_or("max", no_limit) : entry.number("max");
  rule.counter = fmt::format("the limit on {} {}", entry.text("counts"), spaced(entry.text("measure")));
  rule.family = rule.counter;
  for (const Credential kind : all_credentials) {
    rule.pattern[kind] = entry.text_or(to_string(kind), "");
    rule.per[kind] = !rule.pattern[kind].empty() || contains(entry.list("per"), to_string(kind));
    if (rule.per[kind]) rule.family += to_string(kind);
  }
  return rule;
}

void read_reservation(const Scope& entry, Cluster& cluster) {
  Reservation reservation{entry.name(), selected_nodes(entry, cluster), read_span(entry, cluster)};
  if (entry.has("days") || entry.has("from") || entry.has("to")) {
    repeat_daily(reservation, read_weekdays(entry, "days"), time_of_day(entry, "from"), time_of_day(entry, "to"));
  }
  read_access(entry, reservation.access);
  reservation.longest_overlap = entry.number_or("longest_overlap", 0);
  reservation.must_be_named = entry.number_or("by_name", 0) != 0;
  named(cluster.reservations, entry.name()) = std::move(reservation);
}

}  // namespace

std::vector<Setting> rule_settings() {
  return {
      entries_setting("partition", "The nodes and rules of the queue of this name. Partitions may overlap.",
                      with_node_selection(with_access_lists(
                          "Only these may use it.",
                          {{"default", flag, "", "Jobs that name no queue go here."},
                           positive({"max_time", duration, "", "A job that asks for more is rejected."}),
                           positive({"default_time", duration, "", "The limit of a job that gives none."}),
                           signed_setting("priority", "", "Added to its jobs' priority.", 1e15),
                           {"exclusive", flag, "", "Its jobs hold whole nodes."}}))),
      entries_setting("qos", "A quality of service.",
                      {names_setting("preempts", "Its jobs may stop those of these QoS."),
                       {"exclusive", flag, "", "Its jobs hold whole nodes."},
                       signed_setting("priority", "", "Added to its jobs' priority.", 1e15)}),
      entries_setting("license", "A counted software licence.",
                      {{.name = "count", .type = integer, .help = "How many there are.", .most = 1e9}}),
      limit_setting(),
      entries_setting(
          "reservation", "Nodes that are kept for certain jobs; with no access list, planned downtime.",
          with_span(with_access_lists(
              "These may use it; `!name` keeps one out.",
              {{.name = "days",
                .type = text,
                .fallback = "all",
                .help = "Makes it a standing one, on days such as `mon-fri`.",
                .is_list = true},
               {"from", text, "00:00", "Makes it a standing one, from this time of day."},
               {"to", text, "24:00", "Until this time of day."},
               {"longest_overlap", duration, "", "Any job may use it that overlaps it by no more than this."},
               {"by_name", flag, "", "Only jobs that name it may use it."}}))),
      entries_setting("outage", "Nodes that go away without notice. Their jobs are requeued.",
                      with_span({{"drain", flag, "false", "Their jobs may finish, but no others start."}})),
  };
}

std::vector<int> read_weekdays(const Scope& entry, std::string_view name) {
  std::vector<int> days;
  for (const std::string& typed : entry.list(name)) {
    const std::vector<int> more = parse_weekdays(typed);
    if (more.empty()) throw entry.error(name, quote(typed) + " is not a day such as mon, or a range such as mon-fri");
    append_all(days, more);
  }
  return days;
}

bool has_rules_on_nodes(const Scope& site) {
  return site.has("partition") || site.has("reservation") || site.has("outage");
}

bool has_rules(const Scope& site) {
  return has_rules_on_nodes(site) || site.has("qos") || site.has("license") || site.has("limit");
}

void add_rules(const Scope& site, Cluster& cluster) {
  for (const Scope& entry : site.entries("partition")) read_partition(entry, cluster);
  read_qos(site.entries("qos"), cluster);
  for (const Scope& entry : site.entries("license"))
    named(cluster.licenses, entry.name()).count = static_cast<std::int32_t>(entry.integer("count"));
  for (const Scope& entry : site.entries("reservation")) read_reservation(entry, cluster);
  for (const Scope& entry : site.entries("outage"))
    cluster.outages.push_back({selected_nodes(entry, cluster), read_span(entry, cluster), entry.flag("drain")});

  std::vector<LimitRule> limits;
  for (const Scope& entry : site.entries("limit")) limits.push_back(read_limit(entry));
  std::ranges::stable_sort(limits, {},
                           [](const LimitRule& rule) { return std::ranges::count(rule.pattern.items, ""); });
  cluster.limits.insert(cluster.limits.begin(), limits.begin(), limits.end());
}

}  // namespace gridwright
