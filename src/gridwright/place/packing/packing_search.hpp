#pragma once

#include <gridwright/place/packing/fits.hpp>

namespace gridwright {

/// Packing for the genetic algorithm. A genome is the bin of each item, and a child inherits whole bins.
class PackingSearch : public SearchProblem {
 public:
  /// The local search stops at `bound` bins once every item is placed.
  PackingSearch(const Packer& packer, std::size_t bound) : packer_(packer), problem_(packer.problem()), bound_(bound) {}

  [[nodiscard]] Genome create(Trial& trial) const override;
  [[nodiscard]] Genome cross(const Genome& better, const Genome& other, Trial& trial) const override;
  Score evaluate(Genome& genes, Trial& trial) const override;

 private:
  void complete(Assignment& on) const;
  [[nodiscard]] std::vector<std::int32_t> lightest_first(const Assignment& on, Random& random) const;
  void admit_more(Assignment& on, std::size_t budget, Trial& trial) const;
  void close_bins(Assignment& on, std::size_t count, std::size_t& budget, Trial& trial) const;

  const Packer& packer_;
  const Packing& problem_;
  std::size_t bound_;
};

}  // namespace gridwright
