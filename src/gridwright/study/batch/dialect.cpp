#include <array>

#include <gridwright/study/batch/dialect.hpp>

namespace gridwright {

std::span<const Dialect> dialects() {
  static const std::array all{slurm_dialect(), maui_dialect()};
  return all;
}

}  // namespace gridwright
