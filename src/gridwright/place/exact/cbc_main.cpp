// gridwright-cbc: takes a programme from the socket on its standard input, and reports there as CBC solves it.
#include <csignal>
#include <cstdio>
#include <thread>

#include <CbcEventHandler.hpp>
#include <CbcModel.hpp>
#include <CbcStrategy.hpp>
#include <OsiClpSolverInterface.hpp>
#include <unistd.h>

#include <gridwright/place/exact/solver.hpp>

namespace gridwright {
namespace {

class Reporter {
 public:
  Reporter(const CbcModel& model, std::size_t variables) : model_(model), variables_(variables) {}

  void report(double bound, bool is_last = false, bool is_complete = false) {
    std::vector<double> values;
    if (model_.bestSolution() != nullptr && model_.getObjValue() < best_) {
      best_ = model_.getObjValue();
      values.assign(model_.bestSolution(), model_.bestSolution() + variables_);
    }
    if (!is_last && values.empty() && bound <= bound_) return;
    bound_ = std::max(bound_, bound);
    const auto nodes = static_cast<std::size_t>(model_.getNodeCount());
    send_message(STDIN_FILENO, pack(is_last, is_complete, bound_, nodes, values));
  }

  /// Heuristics solve models of their own, whose bounds do not hold for ours.
  void notice(const CbcModel* source, bool has_bound) {
    if (source == &model_) report(has_bound ? model_.getBestPossibleObjValue() : 0);
  }

 private:
  const CbcModel& model_;
  std::size_t variables_;
  double best_ = impossible;
  double bound_ = 0;
};

class Listener : public CbcEventHandler {
 public:
  explicit Listener(Reporter& reporter) : reporter_(&reporter) {}

  using CbcEventHandler::event;
  CbcAction event(CbcEvent what) override {
    reporter_->notice(model_, what == treeStatus);
    return noAction;
  }
  [[nodiscard]] CbcEventHandler* clone() const override { return new Listener(*this); }

 private:
  Reporter* reporter_;
};

void load(const Programme& programme, OsiClpSolverInterface& solver) {
  std::vector<int> variables;
  std::vector<double> factors;
  for (const auto& [variable, factor] : programme.terms) {
    variables.push_back(variable);
    factors.push_back(factor);
  }
  const std::vector<CoinBigIndex> starts(programme.first_term.begin(), programme.first_term.end());
  std::vector<double> least = programme.sides;
  for (std::size_t row = 0; row < least.size(); ++row) {
    if (programme.senses[row] == Programme::Sense::at_most) least[row] = -COIN_DBL_MAX;
  }
  std::vector<double> most(programme.binaries, 1);
  most.resize(programme.costs.size(), COIN_DBL_MAX);
  const CoinPackedMatrix rows(false, static_cast<int>(most.size()), static_cast<int>(least.size()), starts.back(),
                              factors.data(), variables.data(), starts.data(), nullptr);
  solver.loadProblem(rows, nullptr, most.data(), programme.costs.data(), least.data(), programme.sides.data());
  for (std::size_t variable = 0; variable < programme.binaries; ++variable)
    solver.setInteger(static_cast<int>(variable));
}

void solve(const Bytes& request) {
  SolverLimits limits;
  Programme programme;
  Unpacker(request).into(limits, programme.costs, programme.binaries, programme.terms, programme.first_term,
                         programme.senses, programme.sides);
  OsiClpSolverInterface solver;
  solver.messageHandler()->setLogLevel(0);
  load(programme, solver);
  CbcModel model(solver);
  model.setLogLevel(0);
  Reporter reporter(model, programme.costs.size());
  model.initialSolve();
  if (model.isInitialSolveProvenPrimalInfeasible()) return reporter.report(0, true, true);
  if (model.isInitialSolveProvenOptimal()) reporter.report(model.solver()->getObjValue());

  CbcStrategyDefault strategy(1, 5, 5);
  model.setStrategy(strategy);
  if (limits.cutoff != impossible) model.setCutoff(limits.cutoff);
  if (limits.nodes > 0) model.setMaximumNodes(static_cast<int>(std::min<std::size_t>(limits.nodes, INT32_MAX)));
  const Listener listener(reporter);
  model.passInEventHandler(&listener);
  model.branchAndBound();
  const bool is_complete = model.status() == 0;
  reporter.report(is_complete ? 0 : model.getBestPossibleObjValue(), true, is_complete);
}

}  // namespace
}  // namespace gridwright

int main() {
  // Ctrl-C is for the program that started this one, and this one must not outlive it.
  std::signal(SIGINT, SIG_IGN);
  const std::optional<gridwright::Bytes> request = gridwright::receive_message(STDIN_FILENO);
  if (!request) {
    std::fputs("gridwright-cbc is started by `gridwright place --method exact`.\n", stderr);
    return 2;
  }
  try {
    std::thread([] { _exit(gridwright::receive_message(STDIN_FILENO) ? 1 : 0); }).detach();
    gridwright::solve(*request);
  } catch (...) {
    return 1;
  }
  return 0;
}
