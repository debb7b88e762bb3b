#include <algorithm>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/independent/makespan_search.hpp>
#include <gridwright/place/members.hpp>

namespace gridwright {
namespace {

constexpr double target_share = 0.8;  // Of the way from the bound to the best makespan.
constexpr double fine = 0.8;          // What load above the target costs on top.

/// A task's weighted time on a machine. What it exceeds the task's least by is the reduced cost of that pair, and a
/// makespan exceeds the relaxation's by at least the sum of its reduced costs. So few pairs are ever worth trying.
struct Choice {
  double price = 0;
  std::int32_t machine = 0;
};

struct PricedTasks {
  const Matrix& times;
  MachineWeights dual;
  std::vector<std::vector<Choice>> choices;  ///< Cheapest first.
};

/// Anneals the weighted load plus a fine for load above a target, which lies between the bound and the best so far.
class MakespanWalk {
 public:
  MakespanWalk(const PricedTasks& tasks, Assignment on, Random& random)
      : tasks_(tasks),
        times_(tasks.times),
        weights_(tasks.dual.weights),
        on_(std::move(on)),
        random_(random),
        members_(on_, times_.columns()),
        loads_(times_.columns()) {
    for (std::size_t task = 0; task < on_.size(); ++task) loads_[on_[task]] += times_[task][on_[task]];
    keep_if_best();
  }

  Assignment best;

  /// What each machine is short of the optimum by, if the bound is good: the scale of temperatures.
  [[nodiscard]] double gap() const {
    const double mean_price = tasks_.dual.bound / static_cast<double>(on_.size());
    return std::min((makespan_ - tasks_.dual.bound) / static_cast<double>(loads_.size()), mean_price * 0.3);
  }

  void visit(std::int32_t task, double allowance) {
    const std::int32_t from = on_[task];
    const double left_behind = loads_[from] - times_[task][from];
    allowance += energy(from, loads_[from]) - energy(from, left_behind);
    const std::vector<Choice>& choices = tasks_.choices[task];
    std::size_t affordable = 0;
    while (affordable < choices.size() && choices[affordable].price < allowance) ++affordable;
    if (affordable == 0) return;
    std::size_t pick = below(affordable, random_);
    if (choices[pick].machine == from) pick = pick + 1 == affordable ? 0 : pick + 1;
    const std::int32_t to = choices[pick].machine;
    if (to == from) return;
    const double raised = loads_[to] + times_[task][to];
    allowance += energy(to, loads_[to]);
    if (energy(to, raised) >= allowance && !eject(to, raised, from, left_behind, allowance)) return;
    move(task, to);
    keep_if_best();
  }

 private:
  [[nodiscard]] double energy(std::int32_t machine, double load) const {
    return weights_[machine] * load + fine * std::max(weights_[machine], mean_weight_) * std::max(load - target_, 0.0);
  }

  /// Makes room on a `full` machine by moving one of its tasks to the machine just `vacated`, or to a cheap third.
  bool eject(std::int32_t full, double its_load, std::int32_t vacated, double vacated_load, double allowance) {
    constexpr std::size_t most_partners = 48;
    constexpr std::size_t most_choices = 3;
    const std::vector<std::int32_t>& partners = members_[full];
    std::size_t at = below(partners.size(), random_);
    for (std::size_t tried = 0; tried < std::min(partners.size(), most_partners); ++tried, ++at) {
      const std::int32_t other = partners[at < partners.size() ? at : at - partners.size()];
      const double left = allowance - energy(full, its_load - times_[other][full]);
      const auto takes = [&](std::int32_t machine) {
        const double load = machine == vacated ? vacated_load : loads_[machine];
        if (machine == full || energy(machine, load + times_[other][machine]) - energy(machine, load) >= left)
          return false;
        move(other, machine);
        return true;
      };
      const std::vector<Choice>& choices = tasks_.choices[other];
      if (choices.size() < 2 || choices[choices[0].machine == full ? 1 : 0].price >= left) continue;
      if (times_[other][vacated] != impossible && takes(vacated)) return true;
      for (std::size_t k = 0; k < std::min(choices.size(), most_choices) && choices[k].price < left; ++k) {
        if (takes(choices[k].machine)) return true;
      }
    }
    return false;
  }

  void move(std::int32_t task, std::int32_t to) {
    const std::int32_t from = std::exchange(on_[task], to);
    loads_[from] -= times_[task][from];
    loads_[to] += times_[task][to];
    members_.move(task, from, to);
    if (!best.empty()) unsaved_.push_back(task);
  }

  void keep_if_best() {
    if (std::ranges::any_of(loads_, [this](double load) { return load >= makespan_; })) return;
    makespan_ = std::ranges::max(loads_);
    target_ = tasks_.dual.bound + target_share * (makespan_ - tasks_.dual.bound);
    if (best.empty()) best = on_;
    for (const std::int32_t task : unsaved_) best[task] = on_[task];
    unsaved_.clear();
  }

  const PricedTasks& tasks_;
  const Matrix& times_;
  const std::vector<double>& weights_;
  Assignment on_;
  Random& random_;
  Members members_;
  std::vector<double> loads_;
  std::vector<std::int32_t> unsaved_;  ///< The tasks that moved since `best`.
  double makespan_ = impossible;
  double target_ = 0;

  double mean_weight_ = 1 / static_cast<double>(loads_.size());
};

class MakespanSearch : public SearchProblem {
 public:
  MakespanSearch(const ModuleGraph& graph, MachineWeights dual)
      : graph_(graph), tasks_{graph.execution, std::move(dual)} {
    Random random(0, "ties");
    for (std::size_t task = 0; task < graph.size(); ++task) {
      std::vector<Choice>& choices = tasks_.choices.emplace_back();
      for (const std::int32_t machine : shuffled(graph.processors, random)) {
        const double time = graph.execution[task][machine];
        if (time != impossible) choices.push_back({time * tasks_.dual.weights[machine], machine});
      }
      std::ranges::stable_sort(choices, {}, &Choice::price);
    }
  }

  /// Rounds the relaxation: each task takes the least loaded of the machines that are about its cheapest.
  Genome create(Trial& trial) const override {
    Genome genes(graph_.size());
    std::vector<double> loads(graph_.processors);
    for (const std::int32_t task : shuffled(genes.size(), trial.random)) {
      const std::vector<Choice>& choices = tasks_.choices[task];
      const auto finish = [&](std::int32_t machine) { return loads[machine] + graph_.execution[task][machine]; };
      genes[task] = choices.front().machine;
      for (const auto& [price, machine] : choices) {
        if (price > 1.002 * choices.front().price) break;
        if (finish(machine) < finish(genes[task])) genes[task] = machine;
      }
      loads[genes[task]] = finish(genes[task]);
    }
    return genes;
  }

  /// Some machines get the tasks that they have in the other parent.
  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override {
    std::vector<char> is_donated(graph_.processors);
    const double share = trial.random.uniform(0.1, 0.5);
    for (char& donated : is_donated) donated = trial.random.chance(share) ? 1 : 0;
    Genome child = better;
    for (std::size_t task = 0; task < child.size(); ++task) {
      if (is_donated[other[task]] != 0 || is_donated[better[task]] != 0) child[task] = other[task];
    }
    return child;
  }

  Score evaluate(Genome& genes, Trial& trial) const override {
    MakespanWalk walk(tasks_, genes, trial.random);
    const double heat = trial.is_child ? 0.04 : 0.15;
    const double sweeps = trial.is_child ? 60 : 120;
    const Deadline clock = trial.deadline.share(1);
    for (double sweep = 1, progress = 0; progress < 1; ++sweep) {
      const double temperature = walk.gap() * geometric(heat, 0.01, progress);
      for (std::int32_t task = 0; task < std::ssize(genes); ++task) {
        if (task % 1024 == 1023 && clock.passed()) break;
        walk.visit(task, temperature * metropolis_draw(trial.random));
      }
      progress = std::max(sweep / sweeps, clock.progress());
    }
    genes = std::move(walk.best);
    return graph_.score(genes);
  }

 private:
  const ModuleGraph& graph_;
  PricedTasks tasks_;
};

}  // namespace

bool has_independent_tasks(const ModuleGraph& graph) {
  return graph.objective == Objective::bottleneck && graph.all_links.empty() && graph.capacity.empty() &&
         !graph.execution.empty();
}

std::unique_ptr<SearchProblem> makespan_search(const ModuleGraph& graph, MachineWeights dual) {
  return std::make_unique<MakespanSearch>(graph, std::move(dual));
}

}  // namespace gridwright
