#include <array>
#include <chrono>
#include <csignal>
#include <system_error>
#include <utility>

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gridwright/engine/progress.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/model/platform/sketch.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/simulate.hpp>
#include <gridwright/study/workload/workload.hpp>
#include <gridwright/ui/form.hpp>
#include <gridwright/ui/worker.hpp>

namespace gridwright::ui {
namespace {

void send_message(std::string_view name, std::string_view text) {
  Output output(stdout, "to the modeller");
  output.write(fmt::format("{} {}\n", name, text.size()));
  output.write(text);
  output.flush();
}

void send_stage(std::string_view stage, Datum more = {}) {
  send_message("progress", to_json_line(more.set("stage", stage)));
}

Datum remarks(const FilledForm& form, const std::vector<std::string>& messages) {
  Datum list = Datum::list();
  for (const std::string& message : messages) list.push_back(form.remark(message));
  return list;
}

Datum platform_sketch(const Scope& scenario) {
  std::vector<std::string> repeated_notices;
  Datum vertices = Datum::list();
  for (const SketchVertex& vertex : sketch_of(*read_platform(scenario, repeated_notices))) {
    Datum neighbours = Datum::list();
    for (const std::size_t neighbour : vertex.neighbours) neighbours.push_back(neighbour);
    vertices.push_back(Datum().set("name", vertex.name).set("kind", vertex.kind).set("neighbours", neighbours));
  }
  return vertices;
}

/// Builds the model, which finds all that a run would refuse, and tells what only files know.
void check(FilledForm& form, Datum& outcome) {
  // A check follows every edit, so a model that is slow to build is left for its run to check.
  constexpr itimerval most_processor_time{.it_value = {.tv_sec = 3}};
  setitimer(ITIMER_PROF, &most_processor_time, nullptr);
  const Scope scenario(form.settings());
  const std::unique_ptr<Model> model = make_model(form.settings(), read_model_files(scenario));
  outcome.set("notices", remarks(form, model->notices()));
  if (const Workload* workload = model->given_jobs()) outcome.set("jobs", workload->jobs.size());
  const Scope platform = scenario.table("platform");
  if (platform.has("file") || platform.has("cluster")) outcome.set("sketch", platform_sketch(scenario));
}

/// Sends ten reports a second. A model may run many engines, one after another.
class ProgressSender {
 public:
  void operator()(const EngineProgress& progress) {
    const std::uint64_t steps = progress.events + progress.arrived;
    if (steps <= std::exchange(steps_, steps)) {
      ++simulations_;
      first_ = Time::never();
    }
    if (progress.now > Time::dawn()) first_ = std::min(first_, progress.now);
    if (Stopwatch::now() < due_) return;
    due_ = Stopwatch::now() + std::chrono::milliseconds(100);
    Datum report = Datum().set("simulation", simulations_).set("events", progress.events);
    report.set("seconds", progress.now >= first_ ? progress.now - first_ : 0);
    send_stage("simulating", report.set("arrived", progress.arrived).set("arrivals", progress.arrivals));
  }

 private:
  using Stopwatch = std::chrono::steady_clock;

  Stopwatch::time_point due_;
  Time first_ = Time::never();
  std::uint64_t steps_ = 0;
  std::size_t simulations_ = 1;
};

void run(FilledForm& form, Datum& outcome) {
  const auto on_built = [&](const std::vector<std::string>& notices) {
    outcome.set("notices", remarks(form, notices));
    send_stage("simulating");
    watch_engines_of_this_thread(ProgressSender());
  };
  Settings& settings = form.settings();
  const Result result = simulate(settings, {.is_matched = Scope(settings).has("config_files"), .on_notices = on_built});
  send_stage("gathering");
  for (const ResultFile& file : result_files(settings, result)) send_message(file.name, written_text(file.write));
  outcome.set("summary", result.summary);
}

}  // namespace

Datum WorkerMessage::json() const {
  Input input(name, text);
  return read_json(input);
}

Worker::Worker(const Datum& task) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a socket to a worker");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string name = "gridwright-ui";
  std::string role(worker_role);
  const std::array<char*, 3> words{name.data(), role.data(), nullptr};
  const int fault = posix_spawn(&process_, "/proc/self/exe", &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (fault != 0) {
    close(ends[0]);
    throw std::system_error(fault, std::generic_category(), "cannot start a worker");
  }
  // If this fails, the worker has ended or will for want of a task, and `receive` shows that.
  const std::string text = to_json_line(task);
  send(ends[0], text.data(), text.size(), MSG_NOSIGNAL);
  shutdown(ends[0], SHUT_WR);
  messages_ = fdopen(ends[0], "r");
}

Worker::~Worker() {
  stop();
  std::fclose(messages_);
  waitpid(process_, nullptr, 0);
}

void Worker::stop() const { kill(process_, SIGKILL); }

std::optional<WorkerMessage> Worker::receive() {
  std::array<char, 256> name{};
  std::size_t size = 0;
  if (std::fscanf(messages_, "%255s %zu%*c", name.data(), &size) != 2) return {};
  WorkerMessage message{name.data(), std::string(size, '\0')};
  if (std::fread(message.text.data(), 1, size, messages_) != size) return {};
  return message;
}

void work() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Input input("-");
  const Datum task = read_json(input);
  confine_files_to(".");
  FilledForm form(task["scenario"]);
  Datum outcome = Datum().set("faults", form.faults()).set("notices", Datum::list());
  try {
    if (form.faults().items().empty()) task["run"].is_null() ? check(form, outcome) : run(form, outcome);
  } catch (const std::bad_alloc&) {
    outcome.set("faults", remarks(form, {"out of memory"}));
  } catch (const std::exception& fault) {
    outcome.set("faults", remarks(form, {fault.what()}));
  }
  send_message("outcome", to_json_line(outcome));
}

}  // namespace gridwright::ui
