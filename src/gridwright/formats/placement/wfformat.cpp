#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/readers.hpp>

namespace gridwright {
namespace {

/// The tasks or the files of a workflow, by their ids.
class Catalogue {
 public:
  Catalogue(const std::vector<JsonValue>& entries, std::string_view noun) : noun_(noun) {
    for (const JsonValue& entry : entries) {
      const std::size_t expected = ids_.size();
      if (ids_.intern(entry["id"].text()) == expected) continue;
      throw entry["id"].error("is empty or stands twice: " + quote(entry["id"].text()));
    }
  }

  [[nodiscard]] std::int32_t find(const JsonValue& id) const {
    const NameId found = ids_.find(id.text()).value_or(0);
    if (found == 0) throw id.error(fmt::format("names the unknown {} {}", noun_, quote(id.text())));
    return static_cast<std::int32_t>(found - 1);
  }

  /// The distinct entries that a task lists under `key`.
  [[nodiscard]] std::vector<std::int32_t> listed(const JsonValue& task, std::string_view key) const {
    if (!task.has(key)) return {};
    const JsonValue list = task[key];
    std::vector<std::int32_t> found;
    for (const JsonValue& id : list.items()) found.push_back(find(id));
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  std::string_view noun_;
  Names ids_;
};

/// An edge carries the parent's outputs that the child reads.
std::vector<Traffic> read_edges(const JsonValue& specification, const std::vector<JsonValue>& tasks,
                                const Catalogue& task_ids) {
  const JsonValue file_list = specification.has("files") ? specification["files"] : specification;
  const std::vector<JsonValue> files = specification.has("files") ? file_list.items() : std::vector<JsonValue>();
  const Catalogue file_ids(files, "file");
  std::vector<std::vector<std::int32_t>> writers(files.size());
  std::map<std::pair<std::int32_t, std::int32_t>, double> volumes;
  for (std::int32_t task = 0; task < std::ssize(tasks); ++task) {
    for (const std::int32_t parent : task_ids.listed(tasks[task], "parents")) volumes[{parent, task}];
    for (const std::int32_t child : task_ids.listed(tasks[task], "children")) volumes[{task, child}];
    for (const std::int32_t file : file_ids.listed(tasks[task], "outputFiles")) writers[file].push_back(task);
  }
  for (std::int32_t task = 0; task < std::ssize(tasks); ++task) {
    for (const std::int32_t file : file_ids.listed(tasks[task], "inputFiles")) {
      for (const std::int32_t writer : writers[file]) {
        const auto edge = volumes.find({writer, task});
        if (edge != volumes.end()) edge->second += files[file]["sizeInBytes"].amount();
      }
    }
  }
  std::vector<Traffic> edges;
  edges.reserve(volumes.size());
  for (const auto& [ends, volume] : volumes) edges.push_back({ends.first, ends.second, volume});
  return edges;
}

}  // namespace

Workflow read_wfformat(const JsonValue& root, Processors processors, Notices& notices) {
  const JsonValue body = root["workflow"];
  if (!body.has("specification")) throw body.error("needs 'specification', as in WfFormat 1.5; convert an older file");
  const JsonValue specification = body["specification"];
  const JsonValue task_list = specification["tasks"];
  const std::vector<JsonValue> tasks = task_list.items();
  const Catalogue task_ids(tasks, "task");
  check_placement_size(tasks.size(), processors.roster.count, true, root.place());

  const JsonValue execution = body["execution"];
  const JsonValue run_list = execution["tasks"];
  std::vector<double> runtimes(tasks.size(), std::nan(""));
  std::size_t wide_tasks = 0;
  for (const JsonValue& run : run_list.items()) {
    double& runtime = runtimes[task_ids.find(run["id"])];
    if (!std::isnan(runtime)) throw run["id"].error("stands twice: " + quote(run["id"].text()));
    runtime = run["runtimeInSeconds"].amount();
    if (run.datum()["coreCount"].number() > 1) ++wide_tasks;
  }
  if (wide_tasks > 0) {
    notices.push_back(format_count(wide_tasks, "task") + " ran on several cores; each takes one processor here");
  }

  Workflow workflow{.tasks = {tasks.size()},
                    .execution = Matrix(tasks.size(), processors.roster.count),
                    .edges = read_edges(specification, tasks, task_ids)};
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const std::string& id = workflow.tasks.names.emplace_back(tasks[task]["id"].text());
    if (std::isnan(runtimes[task])) throw run_list.error("has no run time for " + quote(id));
    std::ranges::transform(processors.speed, workflow.execution[task].begin(),
                           [&](double speed) { return runtimes[task] / speed; });
  }
  workflow.processors = std::move(processors);
  return workflow;
}

}  // namespace gridwright
