#include <gridwright/batch/maui/maui_policy.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/maui_config.hpp>
#include <gridwright/study/batch/dialect.hpp>

namespace gridwright {
namespace {

using namespace maui;

template <class Enum, std::size_t Size>
std::string_view in_words(Enum value, const std::array<const char*, Size>& words) {
  return words[static_cast<std::size_t>(value)];
}

std::string priority_text(const Rules& rules) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double weight = rules[terms[i].component].weight * rules.weights[i].weight;
    if (weight == 0 || (terms[i].component == Component::fair_share && rules.usage == Usage::off)) continue;
    const double cap = rules.weights[i].cap;
    parts.push_back(
        fmt::format("{} x {}", weight,
                    cap < forever ? fmt::format("min({}, {})", terms[i].name, cap) : std::string(terms[i].name)));
  }
  return parts.empty() ? "the same for all, so jobs go in order of arrival" : join(parts, " + ");
}

std::string reservations_text(const Rules& rules) {
  if (rules.reserving == Reserving::never || rules.backfill == Backfill::none || rules.backfill == Backfill::preempt)
    return "none";
  std::vector<std::string> parts;
  parts.reserve(rules.buckets.size());
  for (const ReservationBucket& bucket : rules.buckets) {
    parts.push_back(fmt::format("for {}{}", format_count(bucket.depth, "blocked job"),
                                bucket.qos.empty() ? "" : " of QoS " + join(bucket.qos, ", ")));
  }
  return join(parts, "; ") +
         (rules.reserving == Reserving::highest ? ", kept until they start" : ", made anew in each iteration");
}

Datum meaning_of(const Rules& rules) {
  const UsageWindows& windows = rules.windows;
  Datum meaning;
  meaning.set("iteration", "every " + format_duration(rules.poll_interval)).set("priority", priority_text(rules));
  meaning.set("fair_share",
              rules.usage == Usage::off
                  ? "off"
                  : fmt::format("{} over {} of {}, each counting {} times the next",
                                in_words(rules.usage,
                                         std::array{"", "cores held", "processor equivalents held", "CPU time used"}),
                                format_count(windows.depth, "window"), format_duration(windows.length), windows.decay));
  meaning.set("backfill",
              in_words(rules.backfill,
                       std::array{"first fit, in order of priority", "none: strict order of priority", "best fit",
                                  "greedy: the best combination", "first fit, and backfilled jobs can be preempted"}));
  meaning.set("priority_reservations", reservations_text(rules));
  meaning.set("node_choice", fmt::format("{}{}",
                                         in_words(rules.allocation,
                                                  std::array{"from the end of the list", "from the start of the list",
                                                             "least memory first", "most free cores first",
                                                             "by PRIORITYF", "fastest first", "of one speed",
                                                             "adjacent nodes", "nearest to the job's data"}),
                                         rules.resumes_search ? ", resuming where the last search stopped" : ""));
  return meaning.set("overrun", format_duration(rules.overrun));
}

/// A weight for a credential that no job has changes nothing.
void mark_unused_credentials(const JobTable& jobs, const Cluster& cluster, std::vector<SettingReport>& settings) {
  constexpr ByCredential<std::string_view> prefixes{{"USERCFG[", "GROUPCFG[", "ACCOUNTCFG[", "CLASSCFG[", "QOSCFG["}};
  for (SettingReport& setting : settings) {
    for (const Credential kind : all_credentials) {
      if (!setting.name.starts_with(prefixes[kind]) || setting.effect != Effect::modelled) continue;
      std::string_view rest = std::string_view(setting.name).substr(prefixes[kind].size());
      const std::string_view name = take_until(rest, ']');
      const Names& used = column_of(jobs, kind).names();
      if (name == default_name || used.find(name) || contains(cluster.default_names, name, &DefaultName::name))
        continue;
      setting.effect = Effect::irrelevant;
      // Only an option's remark is shown, and a file may have thousands of such lines.
      if (setting.place.line == 0)
        setting.remark = fmt::format("no job has this {}; {}", to_string(kind), suggest(name, used.all()));
    }
  }
}

Configuration load(const ConfigRequest& request, Cluster& cluster) {
  Config config =
      read_config(request.files, request.overrides, cluster, request.supply_nodes, request.uses_own_scheduler);
  if (request.jobs != nullptr) mark_unused_credentials(*request.jobs, cluster, config.settings);
  config.rules.node_choice = request.node_choice;
  return {maui_policy(config.rules), config.rules.overrun, std::move(config.settings), std::move(config.traps),
          meaning_of(config.rules)};
}

}  // namespace

Dialect maui_dialect() { return {"maui", is_config, load, workload_named_in}; }

}  // namespace gridwright
