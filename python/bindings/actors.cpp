#include <chrono>
#include <future>

#include <gridwright/core/text.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/actor_files.hpp>

#include "policy.hpp"

namespace gridwright::python {
namespace {

py::object error_type(const char* name) { return py::module_::import("gridwright.errors").attr(name); }

/// One run of Python functions, each on a thread of its own. Messages are pickles, so the library needs no GIL.
class Stage {
 public:
  /// The body of an actor that calls `function(handle)`.
  Actor::Body body(const py::object& function);

  ProgramResult run(Program& program, const std::atomic<bool>& stop) {
    stop_ = &stop;
    std::promise<void> over;
    const auto watch = [this, ended = over.get_future().share()] {
      while (ended.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) stop_busy_actor();
    };
    [[maybe_unused]] const std::future<void> watcher = std::async(std::launch::async, watch);
    // Breaking the promise ends the watch, however the run ends.
    const std::promise<void> until_return = std::move(over);
    return program.run();
  }

  /// The thread that is in its actor's own code, if any. The GIL guards this.
  unsigned long busy = 0;

 private:
  /// Python raises KeyboardInterrupt only in its main thread, and an actor may be in a long loop of its own.
  void stop_busy_actor() {
    if (!*stop_) return;
    const py::gil_scoped_acquire gil;
    if (busy != 0) PyThreadState_SetAsyncExc(std::exchange(busy, 0), stopped_.ptr());
  }

  const std::atomic<bool>* stop_ = nullptr;
  py::object stopped_ = error_type("ActorStopped");
  py::list functions_;
};

struct LentActor : Lent<Actor> {
  Stage* stage = nullptr;
  unsigned long thread = 0;

  [[nodiscard]] Actor& own() const {
    if (thread != PyThread_get_thread_ident())
      throw InputError("only actor {} may use its own handle; each is given one", quote((*this)->name()));
    return **this;
  }

  /// Makes a call during which other actors may run.
  template <class Step>
  auto call(Step&& step) const {
    Actor& actor = own();
    const auto come_back = [this](Stage* at) { at->busy = thread; };
    const std::unique_ptr<Stage, decltype(come_back)> away(stage, come_back);
    stage->busy = 0;
    const py::gil_scoped_release released;
    return step(actor);
  }
};

Actor::Body Stage::body(const py::object& function) {
  functions_.append(function);
  return [this, kept = py::handle(function)](Actor& actor) {
    const Interruptible heeding(stop_);
    call_back([&] {
      const py::object handle = py::cast(LentActor{.stage = this, .thread = PyThread_get_thread_ident()});
      busy = PyThread_get_thread_ident();
      try {
        handle.cast<LentActor&>().during(actor, [&] { return kept(handle); });
      } catch (const py::error_already_set& error) {
        if (!error.matches(stopped_)) throw;
      }
      busy = 0;
    });
  };
}

void send(const LentActor& self, const std::string& to, const py::bytes& pickle, double bytes, bool waits) {
  self.call([&, payload = std::string(pickle)](Actor& actor) mutable {
    waits ? actor.send(actor.find(to), std::move(payload), bytes)
          : actor.post(actor.find(to), std::move(payload), bytes);
  });
}

py::object receive(const LentActor& self, const py::object& sender, Seconds timeout) {
  const ActorId from = sender.is_none() ? ActorId::anyone : self.own().find(to_text(sender));
  std::optional<Message> message = self.call([&](Actor& actor) { return actor.receive_within(timeout, from); });
  if (!message) return py::none();
  return py::make_tuple(self->name_of(message->from), py::bytes(message->as<std::string>()), message->bytes);
}

void spawn(const LentActor& self, const std::string& name, const std::string& host, const py::object& function) {
  static_cast<void>(self.own());
  self.call([&, body = self.stage->body(function)](Actor& actor) { actor.spawn(name, host, body); });
}

VirtualGrid read_grid(const py::object& given) {
  const Arguments arguments = arguments_of(given);
  VirtualGrid grid;
  run_released([&](const std::atomic<bool>& /*stop*/) {
    Settings settings = scenario_of(arguments);
    grid = read_virtual_grid(settings);
  });
  return grid;
}

py::object run(const VirtualGrid& grid, const std::string& name, const std::string& host, const py::object& function,
               const py::str& cpu_time, double reference_speed, const py::str& recording) {
  const std::vector<std::string_view> modes{"declared", "measured", "replayed"};
  const std::string mode = choice_setting("cpu_time", modes, "").checked(to_text(cpu_time));
  const std::string path = to_text(recording);
  ProgramOptions options{.cpu_time = static_cast<CpuTime>(std::ranges::find(modes, mode) - modes.begin()),
                         .reference_speed = reference_speed,
                         .strands = threads(),
                         .poll = check_interruption};
  const bool records = options.cpu_time == CpuTime::measured;
  Stage stage;
  const Actor::Body first = stage.body(function);
  Datum summary;
  run_released([&](const std::atomic<bool>& stop) {
    if (!path.empty() && !records) options.recording = read_cpu_recording(path);
    Program program(grid, options);
    program.spawn(name, host, first);
    const ProgramResult result = stage.run(program, stop);
    check_interruption();
    if (!path.empty() && records) write_cpu_recording(result.recording, path);
    summary = result.summary();
  });
  return to_python(summary);
}

void translate(std::exception_ptr fault) {
  try {
    std::rethrow_exception(std::move(fault));
  } catch (const ActorStopped&) {
    PyErr_SetNone(error_type("ActorStopped").ptr());
  } catch (const Interrupted&) {
    PyErr_SetNone(error_type("ActorStopped").ptr());
  } catch (const SendFailed& error) {
    PyErr_SetString(error_type("SendFailed").ptr(), error.what());
  } catch (const Deadlock& deadlock) {
    py::list waits;
    for (const auto& [actor, host, call, awaited] : deadlock.waits)
      waits.append(error_type("Wait")(actor, host, call, name_or_none(awaited)));
    const py::object error = error_type("Deadlock")(deadlock.what());
    error.attr("waits") = waits;
    PyErr_SetObject(error_type("Deadlock").ptr(), error.ptr());
  }
}

py::list listed(const std::vector<std::string>& texts) {
  py::list all;
  for (const std::string_view text : texts) all.append(to_python(text));
  return all;
}

}  // namespace

void bind_actors(py::module_& module) {
  py::register_local_exception_translator(translate);
  py::class_<VirtualGrid>(module, "Grid")
      .def(py::init(&read_grid))
      .def("hosts", [](const VirtualGrid& grid) { return listed(grid.hosts()); })
      .def("notices", [](const VirtualGrid& grid) { return listed(grid.notices); })
      .def("run", run);
  py::class_<LentActor>(module, "Handle")
      .def("name", [](const LentActor& self) { return self->name(); })
      .def("host", [](const LentActor& self) { return to_python(self->host()); })
      .def("now", [](const LentActor& self) { return self.call([](Actor& actor) { return actor.now(); }); })
      .def("compute", [](const LentActor& self, double work) { self.call([&](Actor& actor) { actor.compute(work); }); })
      .def("sleep", [](const LentActor& self, Seconds time) { self.call([&](Actor& actor) { actor.sleep(time); }); })
      .def("join", [](const LentActor& self,
                      const std::string& other) { self.call([&](Actor& actor) { actor.join(actor.find(other)); }); })
      .def("spawn", spawn)
      .def("send", send)
      .def("receive", receive);
}

}  // namespace gridwright::python
