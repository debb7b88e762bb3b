#pragma once

#include <concepts>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gridwright/batch/own/scheduler.hpp>
#include <gridwright/core/setting.hpp>
#include <gridwright/formats/job_arrays.hpp>
#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/grid/data/optimiser.hpp>
#include <gridwright/grid/data/replication_cost.hpp>
#include <gridwright/grid/predictor.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {

/// A number that a policy of one's own takes. It becomes a setting in a table of the policy's name, beside the setting
/// that chooses the policy: `scheduler.aging.weight`.
struct OwnParameter {
  std::string name;
  double value;  ///< The default, or in a run what is set.
  bool is_whole = false;
};

struct OwnParameters {
  std::vector<OwnParameter> all;

  /// Throws std::out_of_range for a name that was not declared.
  [[nodiscard]] double operator[](std::string_view name) const;
};

/// A policy of one's own, of any kind.
template <class Policy>
struct OwnPolicy {
  std::string name;
  std::function<std::unique_ptr<Policy>(const OwnParameters&)> make;  ///< Called for each run, on any thread.
  std::vector<OwnParameter> parameters;

  /// Changes with the policy's code, so that a sweep never resumes from the runs of an older one. If it is empty, any
  /// change to the program counts.
  std::string edition;
};

/// What a program adds to the settings: policies of its own, which are then chosen by name like the built-in ones, and
/// jobs that it has in memory. It must outlive the settings made from its `declaration`, and not change meanwhile.
class Extensions {
 public:
  Extensions();
  Extensions(const Extensions&) = delete;
  Extensions& operator=(const Extensions&) = delete;
  ~Extensions() = default;

  /// For `read_scenario`.
  [[nodiscard]] const Setting& declaration() const { return declaration_; }

  /// Adds a class of any of the kinds below. It is made from OwnParameters if it can be, and else from nothing.
  /// A strategy may have a static `planning`, and a balancer a static `sight`.
  template <class Policy>
  void add(std::string name, std::vector<OwnParameter> parameters = {});

  // Each throws InputError if the name is taken, or could not be typed.
  void add(const OwnPolicy<BatchScheduler>& policy);
  void add(const OwnPolicy<PriorityFunction>& policy);
  void add(const OwnPolicy<Strategy>& policy, Planning planning);
  void add(const OwnPolicy<Predictor>& policy);
  void add(const OwnPolicy<ReplicaOptimiser>& policy);
  void add(const OwnPolicy<ReplicationCost>& policy);
  void add(const OwnPolicy<balancing::Balancer>& policy, balancing::Sight sight, bool places, bool moves);

  /// What the input `-` stands for, in place of standard input.
  void supply_jobs(Log jobs);
  void supply_jobs(JobArrays jobs);

 private:
  template <class Kind, class Policy, class Wrap>
  void declare(std::string_view keys, const OwnPolicy<Policy>& policy, Wrap wrap);

  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  Setting declaration_;
  std::deque<std::string> texts_;
};

template <class Policy>
void Extensions::add(std::string name, std::vector<OwnParameter> parameters) {
  using balancing::Balancer;
  const auto make = []([[maybe_unused]] const OwnParameters& given) {
    if constexpr (std::constructible_from<Policy, OwnParameters>) {
      return std::make_unique<Policy>(given);
    } else {
      return std::make_unique<Policy>();
    }
  };
  if constexpr (std::derived_from<Policy, Strategy>) {
    Planning planning = Planning::on_arrival;
    if constexpr (requires { Policy::planning; }) planning = Policy::planning;
    add(OwnPolicy<Strategy>{std::move(name), make, std::move(parameters)}, planning);
  } else if constexpr (std::derived_from<Policy, Balancer>) {
    balancing::Sight sight = balancing::Sight::loads;
    if constexpr (requires { Policy::sight; }) sight = Policy::sight;
    add(OwnPolicy<Balancer>{std::move(name), make, std::move(parameters)}, sight,
        !std::same_as<decltype(&Policy::place), decltype(&Balancer::place)>,
        !std::same_as<decltype(&Policy::finished), decltype(&Balancer::finished)> ||
            !std::same_as<decltype(&Policy::rebalance), decltype(&Balancer::rebalance)>);
  } else if constexpr (std::derived_from<Policy, BatchScheduler>) {
    add(OwnPolicy<BatchScheduler>{std::move(name), make, std::move(parameters)});
  } else if constexpr (std::derived_from<Policy, PriorityFunction>) {
    add(OwnPolicy<PriorityFunction>{std::move(name), make, std::move(parameters)});
  } else if constexpr (std::derived_from<Policy, Predictor>) {
    add(OwnPolicy<Predictor>{std::move(name), make, std::move(parameters)});
  } else if constexpr (std::derived_from<Policy, ReplicaOptimiser>) {
    add(OwnPolicy<ReplicaOptimiser>{std::move(name), make, std::move(parameters)});
  } else {
    add(OwnPolicy<ReplicationCost>{std::move(name), make, std::move(parameters)});
  }
}

}  // namespace gridwright
