#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/report/report.hpp>
#include <gridwright/ui/form.hpp>
#include <gridwright/ui/runs.hpp>
#include <gridwright/ui/worker.hpp>

namespace gridwright::ui {
namespace {

using Files = std::map<std::string, std::string, std::less<>>;

Source source_of(const Datum& summary, Files files) {
  Source source{.summary = summary};
  if (const auto table = files.extract("jobs.csv"); table && summary["jobs"].number() > 0) {
    Input jobs(table.key(), std::move(table.mapped()));
    source.jobs = read_result_jobs(jobs).jobs;
  }
  source.file = [all = std::make_shared<const Files>(std::move(files))](std::string_view name) {
    const auto file = all->find(name);
    return file == all->end() ? std::string() : file->second;
  };
  return source;
}

}  // namespace

Datum Runs::check(const Datum& form) {
  FilledForm filled(form);
  Datum answer = Datum().set("faults", filled.faults()).set("notices", Datum::list());
  answer.set("toml", given_toml(filled.settings(), "."));
  if (!filled.faults().items().empty()) return answer.set("isWhole", true);

  const auto worker = std::make_shared<Worker>(Datum().set("scenario", form));
  {
    const std::scoped_lock lock(mutex_);
    if (const auto outdated = std::exchange(checker_, worker).lock()) outdated->stop();
  }
  if (const auto outcome = worker->receive()) answer.merge(outcome->json()).set("isWhole", true);
  return answer;
}

Datum Runs::run(const Datum& form, const std::string& label) {
  if (const FilledForm filled(form); !filled.faults().items().empty())
    return Datum().set("faults", filled.faults()).set("notices", Datum::list());
  std::shared_ptr<Worker> worker;
  {
    const std::scoped_lock lock(mutex_);
    if (!runner_.expired()) throw InputError("another run is under way; wait for it, or cancel it");
    runner_ = worker = std::make_shared<Worker>(Datum().set("scenario", form).set("run", true));
    is_cancelled_ = false;
    progress_ = Datum().set("stage", "building");
  }
  return follow(*worker, form, label);
}

Datum Runs::follow(Worker& worker, const Datum& form, const std::string& label) {
  Files files;
  Datum outcome;
  while (std::optional<WorkerMessage> message = worker.receive()) {
    if (message->name == "progress") {
      const std::scoped_lock lock(mutex_);
      progress_ = message->json();
    } else if (message->name == "outcome") {
      outcome = message->json();
    } else {
      files.emplace(message->name, std::move(message->text));
    }
  }
  const bool has_result = !outcome["summary"].is_null();
  Source source = has_result ? source_of(outcome["summary"], std::move(files)) : Source();

  const std::scoped_lock lock(mutex_);
  if (is_cancelled_) return Datum().set("isCancelled", true);
  if (outcome.is_null()) throw std::runtime_error("the run ended without a result, perhaps for want of memory");
  if (!has_result) return outcome;
  const std::string id = std::to_string(++finished_);
  source.label = fmt::format("Run {}{}{}", id, label.empty() ? "" : ": ", printable(label));
  kept_.push_back({id, form, std::make_shared<const Source>(std::move(source))});
  if (kept_.size() > most_reported_runs) kept_.pop_front();
  return outcome.set("id", id);
}

Datum Runs::progress() const {
  const std::scoped_lock lock(mutex_);
  return runner_.expired() ? Datum() : progress_;
}

void Runs::cancel() {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
  if (const auto worker = runner_.lock()) worker->stop();
}

Datum Runs::results() const {
  const std::scoped_lock lock(mutex_);
  Datum list = Datum::list();
  for (const Kept& kept : kept_) {
    Datum result = Datum().set("id", kept.id).set("label", kept.source->label).set("scenario", kept.form);
    list.push_back(result.set("isOfJobs", !kept.source->summary["lost_jobs"].is_null()));
  }
  return list;
}

std::string Runs::report(const std::vector<std::string_view>& ids) const {
  std::vector<Source> sources;
  for (const std::string_view id : ids) {
    const std::scoped_lock lock(mutex_);
    const auto kept = std::ranges::find(kept_, id, &Kept::id);
    if (kept == kept_.end())
      throw InputError("there is no run {}; the last {} are kept", quote(id), most_reported_runs);
    sources.push_back(*kept->source);
    // Charts have little room for a run's name, and the report lists what differs.
    sources.back().label = "Run " + kept->id;
  }
  return report_html(std::move(sources));
}

}  // namespace gridwright::ui
