#include <gridwright/core/version.hpp>

namespace gridwright {

std::string_view version() { return GRIDWRIGHT_VERSION; }

}  // namespace gridwright
