#include <gridwright/core/error.hpp>

#include "policy.hpp"

namespace gridwright::python {
namespace {

struct LentPlan : Lent<Plan> {
  py::handle need_type;
  py::handle offer_type;

  [[nodiscard]] py::object offer(std::uint32_t site) const {
    const Offer& terms = (*this)->offer(site);
    return record(offer_type, {py::int_(site), to_python(std::string_view(terms.site->name)), py::int_(terms.cores),
                               py::float_(terms.site->speed), py::float_(terms.price), py::float_(terms.load),
                               py::float_(terms.pace), py::float_(terms.bandwidth)});
  }

  [[nodiscard]] py::list offers() const {
    py::list all;
    for (std::uint32_t site = 0; site < (*this)->site_count(); ++site) all.append(offer(site));
    return all;
  }

  [[nodiscard]] py::list needs() const {
    const JobTable& table = (*this)->table();
    py::list all;
    for (const JobNeed& need : (*this)->jobs()) {
      all.append(record(need_type, {py::int_(all.size()), py::int_(need.job), to_python(table.id[need.job]),
                                    name_or_none(table.user[need.job]), py::int_(need.cores), py::float_(need.work),
                                    py::float_(need.runtime), py::float_(need.bytes)}));
    }
    return all;
  }

  [[nodiscard]] const JobNeed& need(py::handle job) const {
    const std::span<const JobNeed> jobs = (*this)->jobs();
    const auto position = job.attr("position").cast<std::size_t>();
    if (position < jobs.size() && jobs[position].job == job.attr("row").cast<Row>()) return jobs[position];
    throw InputError("the strategy named job '{}', which is not one of this plan's", to_text(job.attr("id")));
  }
};

std::uint32_t site_of(py::handle offer) { return offer.attr("position").cast<std::uint32_t>(); }

class PythonStrategy final : public Strategy {
 public:
  PythonStrategy(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] {
      plan_.open(instance_);
      plan_.view->need_type = instance_.type("Need");
      plan_.view->offer_type = instance_.type("Offer");
      place_ = instance_.method("place");
    });
  }

  void place(Plan& plan) override {
    call_back([&] {
      const py::object answer = plan_.view->during(plan, [this] { return place_(plan_.handle); });
      if (!answer.is_none()) instance_.refuse(answer, "place", "None; call plan.assign(job, site) for each job");
    });
  }

 private:
  Instance instance_;
  Loan<LentPlan> plan_;
  py::handle place_;
};

class PythonPredictor final : public Predictor {
 public:
  PythonPredictor(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] {
      observe_ = instance_.method("observe");
      predict_ = instance_.method("predict");
      memory_ = instance_.index(instance_.object().attr("memory"), "memory");
    });
  }

  void observe(double value) override {
    call_back([&] { observe_(value); });
  }

  [[nodiscard]] double predict() const override {
    return call_back([this] { return instance_.number(predict_(), "predict"); });
  }

  [[nodiscard]] std::size_t memory() const override { return memory_; }

 private:
  Instance instance_;
  py::handle observe_;
  py::handle predict_;
  std::size_t memory_ = 0;
};

struct LentRequest : Lent<const CopyRequest> {
  py::handle file_type;

  [[nodiscard]] py::object file(FileId id) const {
    const DataFile& data = (*this)->files[id];
    return record(file_type, {py::int_(id), to_python(std::string_view(data.name)), py::float_(data.bytes),
                              py::int_((*this)->store.history().count(id))});
  }

  template <class IdOf = std::identity>
  [[nodiscard]] py::list files(const auto& items, IdOf id_of = {}) const {
    py::list all;
    for (const auto& item : items) {
      if (const FileId id = std::invoke(id_of, item); (*this)->store.can_delete(id)) all.append(file(id));
    }
    return all;
  }
};

class PythonOptimiser final : public ReplicaOptimiser {
 public:
  PythonOptimiser(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] {
      request_.open(instance_);
      request_.view->file_type = instance_.type("File");
      decide_ = instance_.method("decide");
    });
  }

  std::optional<Victims> decide(const CopyRequest& request) override {
    return call_back([&] {
      std::optional<Victims> victims;
      request_.view->during(request, [&] {
        py::object answer = decide_(request_.handle);
        if (!answer.is_none()) victims = files_in(answer);
        return answer;
      });
      return victims;
    });
  }

 private:
  [[nodiscard]] Victims files_in(py::handle answer) const {
    constexpr const char* expected = "None or a list of files";
    if (!py::isinstance<py::iterable>(answer)) instance_.refuse(answer, "decide", expected);
    Victims victims;
    for (const py::handle file : answer) {
      if (!py::isinstance(file, request_.view->file_type)) instance_.refuse(answer, "decide", expected);
      victims.push_back(instance_.index(file.attr("position"), "decide"));
    }
    return victims;
  }

  Instance instance_;
  Loan<LentRequest> request_;
  py::handle decide_;
};

class PythonCost final : public ReplicationCost {
 public:
  PythonCost(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] { traffic_type_ = instance_.type("Traffic"); });
  }

  double gain(const FileTraffic& traffic) override { return ask("gain", traffic); }
  double cost(const FileTraffic& traffic) override { return ask("cost", traffic); }

 private:
  double ask(const char* method, const FileTraffic& traffic) {
    return call_back([&] {
      const py::object seen = record(traffic_type_, {py::float_(traffic.bytes), py::float_(traffic.reads),
                                                     py::float_(traffic.writes), py::float_(traffic.distance)});
      return instance_.number(instance_.object().attr(method)(seen), method);
    });
  }

  Instance instance_;
  py::handle traffic_type_;
};

void bind_plan(py::module_& module) {
  const py::arg job("job");
  const py::arg site("site");
  py::class_<LentPlan>(module, "Plan", "A broker's desk: the jobs to place, the offers, and what is placed so far.")
      .def_property_readonly("now", [](const LentPlan& plan) { return plan->now().seconds(); })
      .def_property_readonly("deadline", [](const LentPlan& plan) { return plan->deadline().seconds(); })
      .def_property_readonly("budget_left", [](const LentPlan& plan) { return plan->budget_left(); })
      .def_property_readonly("jobs", &LentPlan::needs,
                             "Shortest first if the strategy plans ahead, else in order of arrival.")
      .def_property_readonly("sites", &LentPlan::offers, "Their offers, with what has been assigned so far in `load`.")
      .def(
          "allows",
          [](const LentPlan& plan, py::handle need, py::handle offer) {
            return plan->allows(plan.need(need), site_of(offer));
          },
          job, site, "Whether the site is up and able to run the job, at a cost that the budget still covers.")
      .def(
          "finish",
          [](const LentPlan& plan, py::handle need, py::handle offer) {
            return plan->finish(plan.need(need), site_of(offer)).seconds();
          },
          job, site, "When the job would be back from the site, after all that is planned there.")
      .def(
          "cost",
          [](const LentPlan& plan, py::handle need, py::handle offer) {
            return plan->cost(plan.need(need), site_of(offer));
          },
          job, site, "The most that the job can cost there.")
      .def(
          "assign",
          [](const LentPlan& plan, py::handle need, py::handle offer) {
            plan->assign(plan.need(need), site_of(offer));
          },
          job, site, "Gives a job to a site. Raises InputError if it has one already, or `allows` objects.")
      .def(
          "random", [](const LentPlan& plan) { return plan->random().uniform(); },
          "In [0, 1), by the scenario's seed.");
}

void bind_copy_request(py::module_& module) {
  py::class_<LentRequest>(module, "CopyRequest", "A store lacks a file, and could hold it.")
      .def_property_readonly("file", [](const LentRequest& request) { return request.file(request->file); })
      .def_property_readonly(
          "missing_bytes", [](const LentRequest& request) { return request->missing_bytes(); },
          "What must be deleted first; 0 or less if there is room.")
      .def_property_readonly(
          "deletable",
          [](const LentRequest& request) { return request.files(request->store.replicas(), &Store::Replica::file); },
          "The copies that are neither masters nor in use, the least recently used first.")
      .def(
          "lowest",
          [](const LentRequest& request, const py::function& score) {
            return request.files(request->lowest([&](FileId held) {
              const double value = py::float_(score(request.file(held)));
              if (std::isnan(value)) throw InputError("the replica optimiser gave a file a score of NaN");
              return value;
            }));
          },
          py::arg("score"), "Just enough of them, by lowest `score(file)`; of equals, the least recently used.")
      .def(
          "random", [](const LentRequest& request) { return request->random.uniform(); },
          "In [0, 1), by the scenario's seed.");
}

}  // namespace

void bind_grid_policies(py::module_& module) {
  bind_plan(module);
  bind_copy_request(module);
}

bool add_grid_policy(Extensions& extensions, py::handle entry) {
  if (is_of_kind(entry, "Strategy")) {
    const bool plans_ahead = py::bool_(entry.attr("policy").attr("plans_ahead"));
    extensions.add(own_policy<Strategy, PythonStrategy>(entry), plans_ahead ? Planning::ahead : Planning::on_arrival);
  } else if (is_of_kind(entry, "Predictor")) {
    extensions.add(own_policy<Predictor, PythonPredictor>(entry));
  } else if (is_of_kind(entry, "ReplicaOptimiser")) {
    extensions.add(own_policy<ReplicaOptimiser, PythonOptimiser>(entry));
  } else if (is_of_kind(entry, "ReplicationCost")) {
    extensions.add(own_policy<ReplicationCost, PythonCost>(entry));
  } else {
    return false;
  }
  return true;
}

}  // namespace gridwright::python
