#include <algorithm>
#include <chrono>

#include <gridwright/search/deadline.hpp>

namespace gridwright {
namespace {

Seconds now() { return std::chrono::duration<Seconds>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

Deadline::Deadline(Seconds length, const std::atomic<bool>* interrupted)
    : start_(now()), length_(length), interrupted_(interrupted) {}

Seconds Deadline::elapsed() const { return now() - start_; }

Seconds Deadline::left() const {
  if (was_interrupted()) return 0;
  return length_ == forever ? forever : std::max(0.0, length_ - elapsed());
}

}  // namespace gridwright
