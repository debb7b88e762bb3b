// own-predictor simulate examples/grid/bricks.toml --set information.predictor=median

#include <algorithm>
#include <vector>

#include <gridwright/program.hpp>

using namespace gridwright;

/// The median of the last few values, which a single spike does not move.
class Median final : public Predictor {
 public:
  explicit Median(const OwnParameters& parameters) : length_(std::max(1, static_cast<int>(parameters["length"]))) {}

  void observe(double value) override {
    if (values_.size() == length_) values_.erase(values_.begin());
    values_.push_back(value);
  }

  [[nodiscard]] double predict() const override {
    std::vector<double> sorted = values_;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
  }

  [[nodiscard]] std::size_t memory() const override { return length_; }

 private:
  std::size_t length_;
  std::vector<double> values_;
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Median>("median", {{.name = "length", .value = 5, .is_whole = true}});
  return run_program(argc, argv, extensions);
}
