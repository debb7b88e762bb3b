#include "policy.hpp"

namespace gridwright::python {
namespace {

/// Jobs as `policies.Job`. Each is shown at many passes, so its record is kept, until one of a later row takes its
/// place.
class JobRecords {
 public:
  void open(Instance& instance) {
    type_ = instance.type("Job");
    records_ = instance.keep(py::list());
  }

  py::object operator()(const BatchJob& job) {
    constexpr std::size_t most_kept = 1 << 16;
    const std::size_t slot = job.row % most_kept;
    for (; keys_.size() <= slot; keys_.emplace_back()) py::reinterpret_borrow<py::list>(records_).append(py::none());
    const Key key{job.row, job.queued, job.estimate, known_or(job.expected_end, Time::never())};
    if (keys_[slot] != key) {
      PyList_SetItem(records_.ptr(), static_cast<Py_ssize_t>(slot), made(job).release().ptr());
      keys_[slot] = key;
    }
    return py::reinterpret_borrow<py::object>(PyList_GET_ITEM(records_.ptr(), slot));
  }

  py::tuple operator()(std::span<const BatchJob> jobs) {
    py::tuple all(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) PyTuple_SET_ITEM(all.ptr(), i, (*this)(jobs[i]).release().ptr());
    return all;
  }

 private:
  struct Key {
    Row row = 0;
    Time queued;
    Seconds estimate = 0;
    Time expected_end;

    bool operator==(const Key&) const = default;
  };

  [[nodiscard]] py::object made(const BatchJob& job) const {
    return record(type_, {py::int_(job.row), to_python(job.id()), py::int_(job.cores), py::float_(job.estimate),
                          py::float_(job.queued.seconds()), py::float_(job.start.seconds()),
                          py::float_(job.expected_end.seconds()), name_or_none(job.user()), name_or_none(job.group()),
                          name_or_none(job.account()), name_or_none(job.queue()), name_or_none(job.qos())});
  }

  py::handle type_;
  py::handle records_;
  std::vector<Key> keys_;
};

struct LentSite : Lent<BatchView> {
  JobRecords* records = nullptr;  ///< Only to be used during a loan.
};

Row row_of(py::handle job) {
  if (!PyTuple_Check(job.ptr()) || PyTuple_GET_SIZE(job.ptr()) == 0 || !PyLong_Check(PyTuple_GET_ITEM(job.ptr(), 0)))
    throw py::type_error("expected a Job of site.waiting, not " + to_text(py::repr(job)));
  return py::handle(PyTuple_GET_ITEM(job.ptr(), 0)).cast<Row>();
}

class PythonScheduler final : public BatchScheduler {
 public:
  PythonScheduler(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] {
      records_.open(instance_);
      site_.open(instance_);
      site_.view->records = &records_;
      schedule_ = instance_.method("schedule");
      finished_ = instance_.method("finished");
    });
  }

  void schedule(BatchView& view) override {
    call_back([&] {
      const py::object answer = site_.view->during(view, [this] { return schedule_(site_.handle); });
      if (!answer.is_none()) instance_.refuse(answer, "schedule", "None; call site.start(job) for each job to start");
    });
  }

  void finished(const BatchJob& job, Time now) override {
    if (finished_) call_back([&] { finished_(records_(job), now.seconds()); });
  }

 private:
  Instance instance_;
  JobRecords records_;
  Loan<LentSite> site_;
  py::handle schedule_;
  py::handle finished_;
};

class PythonPriority final : public PriorityFunction {
 public:
  PythonPriority(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] { records_.open(instance_); });
  }

  double priority(const BatchJob& job, Time now) override {
    return call_back([&] { return instance_.number(instance_.object()(records_(job), now.seconds()), "its call"); });
  }

 private:
  Instance instance_;
  JobRecords records_;
};

}  // namespace

void bind_batch_policies(py::module_& module) {
  py::class_<LentSite>(module, "Site", "A site during one pass of its scheduler.")
      .def_property_readonly("now", [](const LentSite& site) { return site->now().seconds(); })
      .def_property_readonly(
          "cores", [](const LentSite& site) { return site->cores(); }, "All the site's cores.")
      .def_property_readonly(
          "free_cores", [](const LentSite& site) { return site->free_cores(); }, "Those that are up and idle.")
      .def_property_readonly(
          "waiting",
          [](const LentSite& site) {
            const std::span<const BatchJob> jobs = site->waiting();
            return (*site.records)(jobs);
          },
          "The jobs in order of arrival, as they were when the pass began.")
      .def_property_readonly(
          "running",
          [](const LentSite& site) {
            const std::vector<BatchJob> jobs = site->running();
            return (*site.records)(jobs);
          },
          "The jobs by their expected end, with those that this pass has started.")
      .def(
          "fits", [](const LentSite& site, py::handle job) { return site->fits(row_of(job)); }, py::arg("job"),
          "Whether a job is waiting and could start now. On nodes that includes their memory, features and limits.")
      .def(
          "start", [](const LentSite& site, py::handle job) { site->start(row_of(job)); }, py::arg("job"),
          "Starts a job. Raises InputError unless it fits.")
      .def(
          "wake_at", [](const LentSite& site, double time) { site->wake_at(Time(time)); }, py::arg("time"),
          "Asks for another pass at a later time, in place of any earlier request.")
      .def(
          "random", [](const LentSite& site) { return site->random().uniform(); },
          "In [0, 1), by the scenario's seed.");
}

bool add_batch_policy(Extensions& extensions, py::handle entry) {
  if (is_of_kind(entry, "Scheduler")) {
    extensions.add(own_policy<BatchScheduler, PythonScheduler>(entry));
  } else if (is_of_kind(entry, "priority")) {
    extensions.add(own_policy<PriorityFunction, PythonPriority>(entry));
  } else {
    return false;
  }
  return true;
}

}  // namespace gridwright::python
