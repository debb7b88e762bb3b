#include <gridwright/core/lists.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/volumes/volume_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr double largest_amount = 1e15;

constexpr auto multiplier_names = std::to_array<std::string_view>(
    {"capacity_weight_multiplier", "allocated_capacity_weight_multiplier", "volume_number_multiplier"});

Setting cinder_setting() {
  const auto names = [](std::string_view name, std::string_view fallback, std::string_view help, auto first, auto end) {
    return Setting{
        .name = name, .type = choice, .fallback = fallback, .help = help, .is_list = true, .choices = {first, end}};
  };
  const auto multiplier = [](std::string_view name, std::string_view fallback, std::string_view help) {
    return Setting{.name = name, .type = number, .fallback = fallback, .help = help, .least = -1e9, .most = 1e9};
  };
  return table_setting(
      "config", "Cinder's options for this scheduler. The top-level `config` takes the same, for all schedulers.",
      {
          names("scheduler_default_filters", "AvailabilityZoneFilter,CapacityFilter,CapabilitiesFilter",
                "For every method. Unless it is set, the other two are added if a volume has hints.",
                volume_filter_names.begin(), volume_filter_names.end() - 1),
          names("scheduler_default_weighers", "CapacityWeigher", "For `cinder`.", weigher_names.begin(),
                weigher_names.end()),
          multiplier(multiplier_names[0], "1", "Positive spreads volumes, and negative stacks them."),
          multiplier(multiplier_names[1], "-1", "Negative spreads volumes."),
          multiplier(multiplier_names[2], "-1", "Negative spreads volumes."),
          choice_setting("scheduler_weight_handler",
                         {"cinder.scheduler.weights.OrderedHostWeightHandler",
                          "cinder.scheduler.weights.stochastic.StochasticHostWeightHandler"},
                         "The second draws a pool in proportion to its weight."),
      });
}

const Setting& cinder_declaration() {
  static const Setting root = [] {
    Setting config = cinder_setting();
    config.members.push_back(
        {.name = "max_over_subscription_ratio", .type = number, .fallback = "20", .least = 1, .most = 1e9});
    return table_setting("", "", {config});
  }();
  return root;
}

std::vector<Setting> scheduler_members() {
  return {
      choice_setting("method", {"ffd", "bfd", "ga", "cinder"}, "How a simulation places a batch."),
      time_setting("window", "", "Requests wait for the next multiple of this. By default 10 s, or 0 for `cinder`."),
      {"guarantees", flag, "",
       "Admit a volume only where its IOPS and throughput can be honoured. By default all but `cinder` do."},
      count_setting("evaluations", "8", "Of `ga`, for each batch.", 1e9),
  };
}

}  // namespace

Setting volumes_setting() {
  std::vector<Setting> members{
      {"file", path, "", "Requests and today's volumes, as `place` takes them."},
      {"pools", path, "", "Cinder's reply to `get_pools?detail=True`."},
      {"types", path, "", "Volume types and their extra specs. If needed, `volume-types.json` beside the pools."},
      {"zones", path, "", "The zone of each back end. If needed, `zones.json` beside the pools."},
      number_setting("pool_iops", "0", "What a pool can promise if it reports no `max_iops`.", largest_amount),
      number_setting("pool_throughput", "0", "Likewise for `max_throughput`.", largest_amount),
      count_setting("runs", "1", "Figures are means over this many runs, each with its own random draws.", 100'000),
      count_setting("sample_step", "", "The curve has a point after each so many requests; by default it has about 20.",
                    most_packed_items),
  };
  std::vector<Setting> scheduler = scheduler_members();
  append_all(members, scheduler);
  scheduler.push_back(cinder_setting());
  members.push_back(entries_setting(
      "pool", "Equal empty pools, beside any of `pools`. Several are named by this entry and a number from 0.",
      {count_setting("count", "1", "How many.", most_pools),
       number_setting("capacity_gb", "", "Of each, in GiB.", largest_amount),
       number_setting("iops", "", "What each can promise; `pool_iops` by default.", largest_amount),
       number_setting("throughput", "", "Likewise.", largest_amount)}));
  members.push_back(table_setting(
      "requests", "Generated requests, in place of a `file`. They arrive as a Poisson process.",
      {count_setting("count", "", "How many.", most_packed_items),
       {.name = "rate", .type = number, .fallback = "1", .help = "Requests a second.", .least = 1e-5, .most = 1e9},
       {"size_gb", distribution, "", "Rounded up to whole GiB."},
       {"iops", distribution, "0", "That a volume asks for."},
       {"throughput", distribution, "0", "Likewise."},
       {"lifetime", distribution, "", "From when it is placed; by default it is never deleted."}}));
  members.push_back(entries_setting(
      "scheduler", "Schedulers to compare on the same requests. What one leaves out comes from `volumes`.", scheduler));
  return table_setting("volumes", "Block-storage volumes on pools, in place of jobs at sites.", std::move(members));
}

CinderConfig::CinderConfig(const Scope& scenario) : settings_(cinder_declaration()) {
  for (const Settings* option : scenario.open_values("config")) {
    settings_.set(option->key(), option->values().front(), option->place());
  }
}

std::vector<std::string> CinderConfig::check_all_were_used() const { return check_settings_were_used(settings_); }

VolumeRules read_volume_rules(const Scope& table, const Scope& options, Method method, const Storage& storage) {
  const bool is_cinder = method == Method::cinder;
  VolumeRules rules{.is_mutual = !is_cinder};
  const std::vector<std::string>& filters = options.list("scheduler_default_filters");
  for (std::size_t i = 0; i < rules.filters.size(); ++i) rules.filters[i] = contains(filters, volume_filter_names[i]);
  if (!storage.hints.empty() && !options.has("scheduler_default_filters")) {
    rules.set(VolumeFilter::same_backend, true);
    rules.set(VolumeFilter::different_backend, true);
  }
  rules.set(VolumeFilter::guarantee, table.has("guarantees") ? table.flag("guarantees") : !is_cinder);
  if (!is_cinder) return rules;

  rules.weighings.clear();
  const std::vector<std::string>& weighers = options.list("scheduler_default_weighers");
  for (std::size_t i = 0; i < weigher_names.size(); ++i) {
    if (!contains(weighers, weigher_names[i])) continue;
    rules.weighings.push_back(
        {static_cast<Weigher>(i), i < multiplier_names.size() ? options.number(multiplier_names[i]) : 1});
  }
  rules.is_stochastic = options.choice<std::size_t>("scheduler_weight_handler") == 1;
  return rules;
}

void note_hints(const Storage& storage, const Scope& options, const VolumeRules& rules,
                std::vector<std::string>& notices) {
  if (storage.hints.empty()) return;
  if (!options.has("scheduler_default_filters")) {
    notices.emplace_back("the hints are heeded, which in Cinder needs SameBackendFilter and DifferentBackendFilter");
  } else if (!rules.has(VolumeFilter::same_backend) || !rules.has(VolumeFilter::different_backend)) {
    notices.emplace_back("hints are heeded only if scheduler_default_filters has their filter");
  }
}

void note_unweighable(std::size_t count, std::vector<std::string>& notices) {
  if (count == 0) return;
  notices.push_back(
      format_count(count, "request") +
      " could go only to pools of unknown capacity. Unless capacity_weight_multiplier is positive, Cinder "
      "then fails with a ValueError; here such pools weigh the same");
}

}  // namespace gridwright
