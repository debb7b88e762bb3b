#include <gridwright/study/configuration.hpp>

namespace gridwright {

bool is_configuration_file(const std::string& /*path*/) { return false; }

Datum describe_configuration(std::span<const std::string> /*paths*/, Settings& /*settings*/) { return {}; }

}  // namespace gridwright
