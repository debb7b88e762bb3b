#include <algorithm>
#include <numeric>

#include <gridwright/search/population.hpp>

namespace gridwright {
namespace {

/// At the start, members keep this share of the founders' mean distance between them.
constexpr double first_clearance = 0.4;

}  // namespace

Population::Population(Unpacker& message) {
  members_.resize(message.take<std::size_t>());
  distances_.resize(size());
  message.into(capacity_, founders_spread_);
  for (std::size_t i = 0; i < size(); ++i) message.into(members_[i].genes, members_[i].score, distances_[i]);
}

Bytes Population::packed() const {
  Bytes bytes = pack(size(), capacity_, founders_spread_);
  for (std::size_t i = 0; i < size(); ++i) bytes += pack(members_[i].genes, members_[i].score, distances_[i]);
  return bytes;
}

const Individual& Population::best() const { return *std::ranges::min_element(members_, {}, &Individual::score); }

std::pair<const Individual&, const Individual&> Population::parents(Random& random) const {
  const auto winner = [&](std::size_t from, std::size_t count) {
    const std::size_t a = (from + random() % count) % size();
    const std::size_t b = (from + random() % count) % size();
    return members_[b].score < members_[a].score ? b : a;
  };
  std::size_t first = winner(0, size());
  std::size_t second = winner(first + 1, size() - 1);
  if (members_[second].score < members_[first].score) std::swap(first, second);
  return {members_[first], members_[second]};
}

void Population::add(Individual candidate, const SearchProblem& problem, double spent) {
  std::vector<double>& row = distances_.emplace_back();
  for (const Individual& member : members_) row.push_back(problem.distance(member.genes, candidate.genes));
  members_.push_back(std::move(candidate));
  if (size() <= std::max<std::size_t>(capacity_, 1)) return;

  if (founders_spread_ < 0) founders_spread_ = mean_distance();
  const auto gone = static_cast<std::ptrdiff_t>(loser(first_clearance * founders_spread_ * std::max(0.0, 1 - spent)));
  members_.erase(members_.begin() + gone);
  distances_.erase(distances_.begin() + gone);
  for (std::size_t i = gone; i < size(); ++i) distances_[i].erase(distances_[i].begin() + gone);
}

std::size_t Population::loser(double too_close) const {
  // The older one loses a tie, which lets the population drift along a plateau.
  std::size_t chosen = std::ranges::max_element(members_, {}, &Individual::score) - members_.begin();
  for (std::size_t newer = 0; newer < size(); ++newer) {
    for (std::size_t older = 0; older < newer; ++older) {
      if (distances_[newer][older] > too_close) continue;
      too_close = distances_[newer][older];
      chosen = members_[older].score < members_[newer].score ? newer : older;
    }
  }
  return chosen;
}

double Population::mean_distance() const {
  double sum = 0;
  for (const std::vector<double>& row : distances_) sum = std::accumulate(row.begin(), row.end(), sum);
  return 2 * sum / static_cast<double>(size() * (size() - 1));
}

}  // namespace gridwright
