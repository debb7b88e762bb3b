// Boost's distributions, unlike the standard library's, draw the same numbers under every compiler.
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include <gridwright/core/random.hpp>

namespace gridwright {

Random::Random(std::uint64_t seed, std::string_view consumer, std::uint64_t index) : state_(seed) {
  for (const char c : consumer) state_ = (*this)() ^ static_cast<unsigned char>(c);
  state_ = mix((*this)() ^ index);
}

std::int64_t Random::between(std::int64_t low, std::int64_t high) {
  return boost::random::uniform_int_distribution<std::int64_t>(low, high)(*this);
}

double Random::exponential(double mean) { return mean * boost::random::exponential_distribution<>()(*this); }

double Random::normal(double mean, double deviation) {
  return boost::random::normal_distribution<>(mean, deviation)(*this);
}

double Random::gamma(double shape, double scale) { return boost::random::gamma_distribution<>(shape, scale)(*this); }

}  // namespace gridwright
