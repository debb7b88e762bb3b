#include <algorithm>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/placement/readers.hpp>

namespace gridwright {
namespace {

constexpr std::string_view per_processor = "one for each processor";

/// The modules, tasks or processors of a file, which it refers to by name or by number.
class Cast {
 public:
  /// `noun` gives the keys: "modules" is a count or a list of names, and "module_names" is the list.
  Cast(const JsonValue& root, std::string noun, std::size_t implied_count) : noun_(std::move(noun)) {
    const std::string plural = noun_ + "s";
    const bool lists_names = root.has(plural) && root[plural].is_list();
    const std::string names_key = lists_names ? plural : noun_ + "_names";
    if (root.has(plural) && !lists_names) {
      roster.count = root[plural].count();
    } else {
      roster.count = root.has(names_key) ? root.size_of(names_key) : implied_count;
    }
    if (root.has(names_key)) roster.names = root[names_key].names(roster.count, each());
    for (const std::string& name : roster.names) numbers_.intern(name);
  }

  [[nodiscard]] std::string each() const { return "one for each " + noun_; }

  [[nodiscard]] std::int32_t find(const JsonValue& reference) const {
    if (reference.datum().kind() != Datum::Kind::text) {
      if (reference.count() < roster.count) return static_cast<std::int32_t>(reference.count());
      throw reference.error(
          fmt::format("is {}, but {}s are numbered from 0 to {}", reference.count(), noun_, roster.count - 1));
    }
    const NameId id = numbers_.find(reference.text()).value_or(0);
    if (id > 0) return static_cast<std::int32_t>(id - 1);
    throw reference.error(
        fmt::format("names the unknown {} {}; {}", noun_, quote(reference.text()),
                    roster.names.empty() ? "give its number" : suggest(reference.text(), numbers_.all())));
  }

  [[nodiscard]] std::vector<Traffic> traffic(const JsonValue& list) const {
    std::vector<Traffic> all;
    for (const JsonValue& entry : list.items()) {
      const std::vector<JsonValue> parts = entry.items(3, "from, to and the amount");
      all.push_back({find(parts[0]), find(parts[1]), parts[2].amount()});
    }
    return all;
  }

  [[nodiscard]] std::vector<std::vector<std::int32_t>> groups(const JsonValue& list) const {
    std::vector<std::vector<std::int32_t>> all;
    for (const JsonValue& entry : list.items()) {
      std::vector<std::int32_t>& group = all.emplace_back();
      for (const JsonValue& member : entry.items()) group.push_back(find(member));
      std::ranges::sort(group);
      if (std::ranges::adjacent_find(group) != group.end()) throw entry.error("has a " + noun_ + " twice");
    }
    return all;
  }

  Roster roster;

 private:
  std::string noun_;
  Names numbers_;
};

std::size_t cost_columns(const JsonValue& root) {
  return root.size_of("exec_cost") > 0 ? root.datum()["exec_cost"].items().front().items().size() : 0;
}

void read_limit(const JsonValue& root, const std::string& name, const Cast& modules, AllocationProblem& problem,
                Notices& notices) {
  const std::string key = name + "_limit";
  if (!root.has(name) && !root.has(key)) return;
  std::vector<double> need = root[name].amounts(modules.roster.count, modules.each());
  if (!root.has(key)) {
    notices.push_back(fmt::format("'{}' has no effect without '{}'", name, key));
    return;
  }
  const JsonValue limit = root[key];
  const std::size_t count = problem.processors.count;
  problem.limits.push_back(
      {name, std::move(need),
       limit.is_list() ? limit.amounts(count, per_processor, impossible) : std::vector<double>(count, limit.amount())});
}

}  // namespace

AllocationProblem read_json_allocation(const JsonValue& root, Notices& notices) {
  root.allow_keys(
      "exec_cost traffic distance comm_weight memory memory_limit time time_limit together apart directed objective "
      "modules module_names tasks task_names processors processor_names name description seed rack");
  const bool has_tasks = root.has("tasks") || root.has("task_names");
  const Cast modules(root, has_tasks ? "task" : "module", std::max(root.size_of("exec_cost"), root.size_of("memory")));
  const Cast processors(root, "processor", root.has("exec_cost") ? cost_columns(root) : root.size_of("distance"));
  AllocationProblem problem{.modules = modules.roster, .processors = processors.roster};
  const std::size_t count = problem.processors.count;
  check_placement_size(problem.modules.count, count, false, root.place());

  if (root.has("exec_cost")) {
    problem.execution = root["exec_cost"].matrix(problem.modules.count, modules.each(), count, impossible);
  }
  if (root.has("traffic")) problem.traffic = modules.traffic(root["traffic"]);
  problem.distance = root.has("distance") ? root["distance"].matrix(count, per_processor, count, impossible)
                                          : Matrix::uniform(count, 0, 1);
  if (root.has("directed") && !root["directed"].flag() && !problem.distance.is_symmetric()) {
    throw root["distance"].error("must be symmetric when the traffic is not directed");
  }
  if (root.has("rack") && !root.has("distance")) notices.emplace_back("'rack' has no effect; give 'distance'");
  if (root.has("comm_weight")) problem.traffic_weight = root["comm_weight"].amount();
  for (const char* name : {"memory", "time"}) read_limit(root, name, modules, problem, notices);
  if (root.has("together")) problem.together = modules.groups(root["together"]);
  if (root.has("apart")) problem.apart = modules.groups(root["apart"]);

  const std::string objective = root.has("objective") ? root["objective"].text() : (has_tasks ? "makespan" : "total");
  if (!is_one_of(objective, "total bottleneck makespan")) {
    throw root["objective"].error("must be 'total' or 'bottleneck', not " + quote(objective));
  }
  problem.objective = is_one_of(objective, "total") ? Objective::total : Objective::bottleneck;
  return problem;
}

Workflow read_json_workflow(const JsonValue& root) {
  // The last keys record known answers.
  root.allow_keys(
      "exec_cost edges tasks task_names processors processor_names name description "
      "upward_rank heft_schedule cpop_schedule optimal_schedule");
  const Cast tasks(root, "task", root.size_of("exec_cost"));
  const Roster processors = Cast(root, "processor", cost_columns(root)).roster;
  const std::size_t count = processors.count;
  Matrix execution = root["exec_cost"].matrix(tasks.roster.count, tasks.each(), count, impossible);
  return {.tasks = tasks.roster,
          .processors = {processors, {}, Matrix(count, count, 1), Matrix(count, count, 0)},
          .execution = std::move(execution),
          .edges = tasks.traffic(root["edges"])};
}

}  // namespace gridwright
