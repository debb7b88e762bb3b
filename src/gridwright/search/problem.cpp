#include <algorithm>

#include <gridwright/search/problem.hpp>

namespace gridwright {

double SearchProblem::distance(const Genome& a, const Genome& b) const {
  const std::size_t common = std::min(a.size(), b.size());
  std::size_t differing = std::max(a.size(), b.size()) - common;
  for (std::size_t i = 0; i < common; ++i) differing += a[i] != b[i] ? 1 : 0;
  return static_cast<double>(differing);
}

}  // namespace gridwright
