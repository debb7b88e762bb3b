#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/batch/dialect.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

std::string limit_text(const LimitRule& rule) {
  std::string text = rule.counter + ":";
  if (rule.soft < rule.hard) text += fmt::format(" soft {}, hard", format_number(rule.soft));
  text += rule.hard < no_limit ? " " + format_number(rule.hard) : " none";
  for (const Credential kind : all_credentials) {
    if (!rule.pattern[kind].empty()) {
      text += fmt::format(" for {} {}", to_string(kind), rule.pattern[kind]);
    } else if (rule.per[kind]) {
      text += fmt::format(" for each {}", to_string(kind));
    }
  }
  return text;
}

Datum describe_cluster(const Cluster& cluster) {
  Datum partitions = Datum::list();
  for (const Partition& partition : cluster.partitions) {
    partitions.push_back(Datum()
                             .set("name", partition.name)
                             .set("nodes", partition.nodes.count())
                             .set("cores", cluster.cores_of(partition.nodes))
                             .set("max_time", partition.max_time));
  }
  Datum reservations = Datum::list();
  for (const Reservation& reservation : cluster.reservations) {
    reservations.push_back(Datum()
                               .set("name", reservation.name)
                               .set("nodes", reservation.nodes.count())
                               .set("repeats", !reservation.weekly.empty()));
  }
  Datum limits = Datum::list();
  for (const LimitRule& rule : cluster.limits) limits.push_back(limit_text(rule));
  Datum facts;
  facts.set("nodes", cluster.nodes.size()).set("cores", cluster.cores()).set("partitions", partitions);
  return facts.set("reservations", reservations).set("limits", limits);
}

Datum describe_settings(const std::vector<SettingReport>& settings) {
  constexpr std::array<std::string_view, 4> headings{"modelled", "irrelevant", "not_modelled", "unknown"};
  Datum sorted;
  for (std::size_t effect = 0; effect < headings.size(); ++effect) {
    Datum list = Datum::list();
    for (const SettingReport& setting : settings) {
      if (static_cast<std::size_t>(setting.effect) != effect) continue;
      list.push_back(fmt::format("{} {}{}", setting.name, setting.value,
                                 setting.remark.empty() ? "" : "  (" + setting.remark + ")"));
    }
    sorted.set(headings[effect], list);
  }
  return sorted;
}

}  // namespace

Datum describe_configuration(std::span<const std::string> paths, Settings& settings) {
  const Place command_line{"the command line"};
  settings.at("config_files", command_line).assign({paths.begin(), paths.end()}, command_line);
  const Scope scenario(settings);
  const ConfigSource source = read_config_source(scenario);
  const std::vector<Override> overrides = config_overrides(scenario);
  Cluster cluster;
  cluster.zone = zone_of(scenario);
  const Configuration configuration =
      source.dialect->load({source.files, overrides, [](Cluster& /*none*/) {}}, cluster);
  configuration_notices(configuration);
  check_settings_were_used(settings);

  Datum traps = Datum::list();
  for (const std::string& trap : configuration.traps) traps.push_back(trap);
  Datum facts;
  facts.set("file", join(paths, ", ")).set("format", source.dialect->name).merge(describe_cluster(cluster));
  return facts.merge(configuration.meaning).merge(describe_settings(configuration.settings)).set("traps", traps);
}

}  // namespace gridwright
