#include <cmath>
#include <set>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/own/checked_policies.hpp>

namespace gridwright {
namespace {

template <class Policy>
class Checked : public Policy {
 public:
  Checked(std::string_view name, std::unique_ptr<Policy> policy) : name_(quote(name)), policy_(std::move(policy)) {}

 protected:
  std::string name_;
  std::unique_ptr<Policy> policy_;
};

class CheckedPredictor final : public Checked<Predictor> {
 public:
  using Checked::Checked;

  void observe(double value) override { policy_->observe(value); }
  [[nodiscard]] std::size_t memory() const override { return policy_->memory(); }

  [[nodiscard]] double predict() const override {
    const double value = policy_->predict();
    if (value >= 0 && value < forever) return value;
    throw InputError("the predictor {} predicted {}, but a load or a bandwidth is finite and at least 0", name_, value);
  }
};

class CheckedOptimiser final : public Checked<ReplicaOptimiser> {
 public:
  using Checked::Checked;

  std::optional<Victims> decide(const CopyRequest& request) override {
    std::optional<Victims> victims = policy_->decide(request);
    if (!victims) return victims;
    double missing = request.missing_bytes();
    std::set<FileId> deleted;
    for (const FileId victim : *victims) {
      if (victim >= request.files.size())
        throw InputError("the replica optimiser {} deleted file {}, and there is no such file", name_, victim);
      const auto refuse = [&](std::string_view why) {
        throw InputError("the replica optimiser {} deleted {}{}", name_, quote(request.files[victim].name), why);
      };
      if (!request.store.holds(victim)) refuse(", which the store does not hold");
      if (!request.store.can_delete(victim)) refuse(", which is a master copy or in use");
      if (!deleted.insert(victim).second) refuse(" twice");
      missing -= request.files[victim].bytes;
    }
    if (missing <= 0) return victims;
    throw InputError("the replica optimiser {} kept a copy of {}, but left {:.0f} bytes too few for it", name_,
                     quote(request.files[request.file].name), missing);
  }
};

class CheckedCost final : public Checked<ReplicationCost> {
 public:
  using Checked::Checked;

  double gain(const FileTraffic& traffic) override { return number("gain", policy_->gain(traffic)); }
  double cost(const FileTraffic& traffic) override { return number("cost", policy_->cost(traffic)); }

 private:
  [[nodiscard]] double number(std::string_view what, double value) const {
    if (std::isnan(value)) throw InputError("the replication cost function {} gave a {} of NaN", name_, what);
    return value;
  }
};

}  // namespace

std::unique_ptr<Predictor> checked(std::string_view name, std::unique_ptr<Predictor> policy) {
  return std::make_unique<CheckedPredictor>(name, std::move(policy));
}

std::unique_ptr<ReplicaOptimiser> checked(std::string_view name, std::unique_ptr<ReplicaOptimiser> policy) {
  return std::make_unique<CheckedOptimiser>(name, std::move(policy));
}

std::unique_ptr<ReplicationCost> checked(std::string_view name, std::unique_ptr<ReplicationCost> policy) {
  return std::make_unique<CheckedCost>(name, std::move(policy));
}

}  // namespace gridwright
