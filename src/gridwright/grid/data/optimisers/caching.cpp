#include <algorithm>

#include <gridwright/grid/data/optimiser.hpp>

namespace gridwright {
namespace {

class NoCopies final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& /*request*/) override { return std::nullopt; }
};

class LeastRecentlyUsed final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    if (request.missing_bytes() <= 0) return Victims();
    // Of the files unread in the window, OptorSim takes any. Drawing among the oldest spares a large store the scan.
    constexpr std::size_t most_drawn_from = 64;
    Victims unread;
    for (const Store::Replica& held : request.store.replicas()) {
      if (unread.size() == most_drawn_from || held.reads > 0) break;
      if (held.pins == 0) unread.push_back(held.file);
    }
    double missing = request.missing_bytes();
    for (std::int64_t drawn = 0; drawn < std::ssize(unread); ++drawn) {
      std::swap(unread[drawn], unread[request.random.between(drawn, std::ssize(unread) - 1)]);
      missing -= request.files[unread[drawn]].bytes;
      if (missing <= 0) return Victims(unread.begin(), unread.begin() + drawn + 1);
    }
    return request.least_recently_used();
  }
};

class LeastFrequentlyUsed final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    return request.unread_first([&](const Store::Replica& held) {
      // Ties go by a fixed order, as in OptorSim. By last use, a scan that is longer than the store would keep nothing.
      return held.reads + held.file / static_cast<double>(request.files.size());
    });
  }
};

}  // namespace

std::unique_ptr<ReplicaOptimiser> make_no_copies_optimiser() { return std::make_unique<NoCopies>(); }
std::unique_ptr<ReplicaOptimiser> make_lru_optimiser() { return std::make_unique<LeastRecentlyUsed>(); }
std::unique_ptr<ReplicaOptimiser> make_lfu_optimiser() { return std::make_unique<LeastFrequentlyUsed>(); }

}  // namespace gridwright
