#include <algorithm>
#include <utility>

#include <gridwright/analysis/volume_audit.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/storage/consolidation.hpp>
#include <gridwright/study/placement/contest.hpp>
#include <gridwright/study/placement/deliveries.hpp>
#include <gridwright/study/placement/pool_record.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/volumes/storage_setup.hpp>
#include <gridwright/study/volumes/volume_settings.hpp>

namespace gridwright {
namespace {

constexpr std::array volume_methods{Method::cinder, Method::ffd, Method::bfd, Method::local, Method::ga};

Settings settings_of(const PlaceRequest& request) {
  const VolumeOptions& options = request.volumes;
  Settings settings(scenario_declaration());
  const auto name = [&](std::string_view key, const std::optional<std::string>& path, const char* option) {
    if (path) settings.at(key, {option}).assign({*path}, {option});
  };
  name("volumes.file", request.file, "the command line");
  name("volumes.pools", options.pools, "--pools");
  name("volumes.types", options.types, "--volume-types");
  name("volumes.zones", options.zones, "--zones");
  for (const auto& [key, value] : options.settings) settings.set(key, value, {"--set"});
  return settings;
}

/// One method's answer.
struct Answer {
  Outcome outcome;
  PoolLedger ledger;
  std::vector<Verdict> verdicts;
  std::optional<Consolidation> plan;

  [[nodiscard]] auto standing() const {
    return std::tuple(std::ranges::count(verdicts, unplaced, &Verdict::pool) + violations(ledger),
                      outcome.placement.objective, plan ? plan->migrations.size() : 0);
  }
};

Answer place_requests(const Storage& storage, const VolumeRules& rules, Method method, const PlaceRequest& request,
                      Executor& executor, std::vector<std::string>& notices) {
  VolumePlacer placer(storage, rules, request.settings.search.seed);
  const PoolLedger today = placer.ledger();
  VolumeDecisions decisions = placer.place(storage.requests(), method, settings_for(request, method), executor);
  note_unweighable(placer.weighers().unweighable(), notices);
  std::vector<Stay> stays = todays_stays(storage);
  Seconds when = 0;
  for (const Volume& volume : storage.volumes) when = std::max(when, volume.arrival);
  std::vector<VolumeId> placed;
  for (const Verdict& verdict : decisions.verdicts) {
    if (verdict.pool != unplaced) stays.push_back({placed.emplace_back(verdict.volume), verdict.pool, when});
  }
  decisions.outcome.bound = static_cast<double>(pools_bound(today, rules, placed));
  require_sound(decisions.outcome, audit_volumes(storage, rules, stays));
  return {std::move(decisions.outcome), placer.ledger(), std::move(decisions.verdicts)};
}

/// For the audit, migration `k` happens at time `k`.
Answer migrate(const Storage& storage, const VolumeRules& rules, Method method, const PlaceRequest& request) {
  Consolidation plan = consolidate(storage, rules, method, settings_for(request, method));
  PoolLedger ledger(storage);
  std::vector<Stay> stays = todays_stays(storage);
  const auto todays = std::ssize(stays);
  Seconds step = 0;
  for (const Migration& move : plan.migrations) {
    std::ranges::lower_bound(stays.begin(), stays.begin() + todays, move.volume, {}, &Stay::volume)->until = ++step;
    stays.push_back({move.volume, move.to, step});
    ledger.remove(move.volume);
    ledger.add(move.volume, move.to);
  }
  Faults faults = audit_volumes(storage, rules, stays);
  if (static_cast<double>(ledger.pools_in_use()) != plan.outcome.placement.objective) {
    faults.emplace_back("the migrations do not empty the pools");
  }
  require_sound(plan.outcome, std::move(faults));
  return {plan.outcome, std::move(ledger), {}, std::move(plan)};
}

void note_what_stays(const Storage& storage, std::vector<std::string>& notices) {
  const std::size_t requests = storage.requests().size();
  if (requests == storage.volumes.size()) {
    throw InputError("--consolidate needs today's placement: a pool column, or Cinder's detailed list of volumes");
  }
  if (requests > 0) notices.push_back("the plan leaves out " + format_count(requests, "volume") + " without a pool");
  const std::size_t held = std::ranges::count_if(storage.pools, &StoragePool::holds_unlisted);
  if (held > 0) {
    notices.push_back(format_count(held, "pool") + " cannot be emptied, having more allocated than the volumes listed");
  }
}

void note_unmeasured(const Answer& answer, std::vector<std::string>& notices) {
  const Storage& storage = answer.ledger.storage();
  double size = 0;
  for (const Verdict& verdict : answer.verdicts) {
    if (verdict.pool != unplaced && !storage.pools[verdict.pool].is_measured())
      size += storage.volumes[verdict.volume].size;
  }
  if (size == 0) return;
  notices.push_back(format_number(size) +
                    " GiB go to pools of infinite or unknown capacity, on which Cinder's filter sets no limit");
}

}  // namespace

Datum place_on_pools(const PlaceRequest& request, Executor& executor) {
  const bool consolidates = request.volumes.consolidates;
  const std::vector<Method> methods = consolidates ? chosen_methods(request, packing_methods, "consolidation")
                                                   : chosen_methods(request, volume_methods, "volumes");
  refuse_problem_options(request.problem, "volumes");
  Settings settings = settings_of(request);
  const Scope scenario(settings);
  CinderConfig config(scenario);
  std::vector<std::string> notices;
  const StorageSetup setup = read_storage(scenario, config.options(), consolidates, notices);
  const Storage& storage = setup.storage;
  std::vector<VolumeRules> rules;
  std::ranges::transform(methods, std::back_inserter(rules), [&](Method method) {
    return read_volume_rules(scenario.table("volumes"), config.options(), method, storage);
  });
  static_cast<void>(config.check_all_were_used());
  check_settings_were_used(settings);
  note_hints(storage, config.options(), rules.front(), notices);
  note_unknown_promises(storage, notices);
  if (consolidates) note_what_stays(storage, notices);
  if (setup.has_times) notices.emplace_back("arrivals and lifetimes are for simulate; here all volumes exist at once");
  std::optional<Deliveries> deliveries;
  if (executor.is_leader()) deliveries.emplace(request.outputs, setup.inputs);
  request.on_notices(std::exchange(notices, {}));
  request.on_start();

  std::optional<Answer> best;
  std::size_t chosen = 0;
  Datum rows = Datum::list();
  for (std::size_t i = 0; i < methods.size(); ++i) {
    Answer answer = consolidates ? migrate(storage, rules[i], methods[i], request)
                                 : place_requests(storage, rules[i], methods[i], request, executor, notices);
    Datum row = outcome_figures(answer.outcome, request);
    row.merge(pool_figures(answer.ledger, answer.verdicts));
    if (answer.plan) row.merge(plan_figures(storage, *answer.plan));
    rows.push_back(std::move(row));
    if (best && best->standing() < answer.standing()) continue;
    best.emplace(std::move(answer));
    chosen = i;
  }
  if (!deliveries || !best) return {};
  note_unmeasured(*best, notices);
  request.on_notices(notices);

  Datum result = rows.items()[chosen];
  result.set("audit", "passed").set("problem", consolidates ? "consolidation" : "volumes");
  add_pool_details(best->ledger, best->verdicts, result);
  if (methods[chosen] == Method::cinder) result.set("candidates", candidate_counts(storage, best->verdicts));
  if (best->plan) add_plan_details(storage, *best->plan, result);
  result.set("history", history_rows(best->outcome, request));
  if (!request.method) result.set("methods", rows);
  deliveries->deliver(result);
  return result;
}

}  // namespace gridwright
