#include <algorithm>
#include <stdexcept>

#include <gridwright/batch/own/own_rules.hpp>
#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/own/checked_policies.hpp>
#include <gridwright/study/own/extensions.hpp>
#include <gridwright/study/own/policy_keys.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

void check_name(std::string_view name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_plain))
    throw InputError("{} cannot be a name in the settings; use a letter and then letters, digits, _ or -", quote(name));
}

/// Kinds whose makers take nothing.
template <class Kind>
constexpr auto plain_kind =
    [](std::string_view name, const auto& make) { return Kind{decltype(Kind::name)(name), make}; };

}  // namespace

double OwnParameters::operator[](std::string_view name) const {
  const auto found = std::ranges::find(all, name, &OwnParameter::name);
  if (found == all.end()) throw std::out_of_range(fmt::format("the parameter {} was not declared", quote(name)));
  return found->value;
}

Extensions::Extensions() : declaration_(scenario_declaration()) {}

template <class Kind, class Policy, class Wrap>
void Extensions::declare(std::string_view keys, const OwnPolicy<Policy>& policy, Wrap wrap) {
  check_name(policy.name);
  const std::string_view name = keep(policy.name);
  const auto is_namesake = [name](std::string_view other) { return equal_ignoring_case(other, name); };
  for (const std::string_view key : split(keys, " ")) {
    if (std::ranges::any_of(declared_at(declaration_, key).choices, is_namesake))
      throw InputError("{} is a choice of {} already; give your policy another name", quote(name), key);
    if (!policy.parameters.empty() && table_around(declaration_, key).member(name) != nullptr)
      throw InputError("{} is a setting beside {} already; give your policy another name", quote(name), key);
  }

  std::vector<Setting> parameters;
  for (const OwnParameter& parameter : policy.parameters) {
    check_name(parameter.name);
    const bool is_unlimited = parameter.value == forever;
    parameters.push_back({.name = keep(parameter.name),
                          .type = parameter.is_whole ? SettingType::integer
                                  : is_unlimited     ? SettingType::duration
                                                     : SettingType::number,
                          .fallback = keep(fmt::format("{}", parameter.value)),
                          .least = any_sign});
  }
  const OwnChoice<Kind> choice = [name, policy, wrap](const Scope& table) {
    OwnParameters given{policy.parameters};
    for (OwnParameter& parameter : given.all) parameter.value = table.table(name).number(parameter.name);
    return wrap(name, [make = policy.make, given] { return make(given); });
  };
  for (const std::string_view key : split(keys, " ")) {
    Setting& setting = declared_at(declaration_, key);
    setting.choices.push_back(name);
    setting.supplied.push_back({name, choice, keep(policy.edition)});
    if (!parameters.empty())
      table_around(declaration_, key).members.push_back(table_setting(name, "A policy's own parameters.", parameters));
  }
}

void Extensions::add(const OwnPolicy<BatchScheduler>& policy) {
  declare<SchedulerKind>(scheduler_keys, policy, plain_kind<SchedulerKind>);
}

void Extensions::add(const OwnPolicy<PriorityFunction>& policy) {
  declare<PriorityKind>(priority_keys, policy, plain_kind<PriorityKind>);
}

void Extensions::add(const OwnPolicy<Strategy>& policy, Planning planning) {
  declare<StrategyKind>(strategy_keys, policy, [planning](std::string_view name, const auto& make) {
    return StrategyKind{name, planning, make};
  });
}

void Extensions::add(const OwnPolicy<Predictor>& policy) {
  declare<PredictorKind>(predictor_keys, policy, [](std::string_view name, const auto& make) {
    return PredictorKind{name, [=](const PredictorOptions& /*options*/) { return checked(name, make()); }};
  });
}

void Extensions::add(const OwnPolicy<ReplicaOptimiser>& policy) {
  declare<OptimiserKind>(optimiser_keys, policy, [](std::string_view name, const auto& make) {
    return OptimiserKind{name, [=] { return checked(name, make()); }};
  });
}

void Extensions::add(const OwnPolicy<ReplicationCost>& policy) {
  declare<ReplicationCostKind>(cost_keys, policy, [](std::string_view name, const auto& make) {
    return ReplicationCostKind{name, [=] { return checked(name, make()); }};
  });
}

void Extensions::add(const OwnPolicy<balancing::Balancer>& policy, balancing::Sight sight, bool places, bool moves) {
  using balancing::Action;
  using balancing::BalancerKind;
  const Action action = moves ? (places ? Action::both : Action::moves) : Action::places;
  declare<BalancerKind>(balancer_keys, policy, [=](std::string_view name, const auto& make) {
    return BalancerKind{name, sight, action, [make](const balancing::Parameters& /*built_in*/) { return make; }};
  });
}

void Extensions::supply_jobs(Log jobs) {
  const OwnChoice<Log> choice = [log = std::move(jobs)](const Scope& /*scenario*/) { return log; };
  declared_at(declaration_, "workload.file").supplied = {{"-", choice}};
}

void Extensions::supply_jobs(JobArrays jobs) {
  const OwnChoice<Log> choice = [arrays = std::move(jobs)](const Scope& scenario) {
    return read_job_arrays(arrays, read_options(scenario));
  };
  declared_at(declaration_, "workload.file").supplied = {{"-", choice}};
}

}  // namespace gridwright
