#include <algorithm>
#include <bit>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/grid/site_tree.hpp>

namespace gridwright {
namespace {

constexpr std::size_t sites_in_a_leaf = 2;

/// Building the tree costs as much as asking every site about this many jobs.
constexpr std::size_t searches_before_building = 3;

std::vector<std::uint32_t> inverse_of(std::span<const std::uint32_t> order) {
  std::vector<std::uint32_t> positions(order.size());
  for (std::uint32_t position = 0; position < order.size(); ++position) positions[order[position]] = position;
  return positions;
}

}  // namespace

void Outlook::include(const Outlook& other) {
  load = std::min(load, other.load);
  stretch = std::min(stretch, other.stretch);
  free = std::min(free, other.free);
  cores = std::max(cores, other.cores);
  speed = std::max(speed, other.speed);
  pace = std::max(pace, other.pace);
  bandwidth = std::max(bandwidth, other.bandwidth);
  widest_job = std::max(widest_job, other.widest_job);
  first_rank = std::min(first_rank, other.first_rank);
  last_rank = std::max(last_rank, other.last_rank);
}

struct SiteTree::Search {
  using Standing = std::pair<double, std::uint32_t>;

  const JobNeed& need;
  const Score& score;
  Time now;
  Standing lowest{forever, 0};
  std::optional<std::uint32_t> best;

  [[nodiscard]] Standing standing_of(Outlook outlook) const {
    outlook.free = std::max(outlook.free, now);
    const double value = outlook.widest_job < need.cores ? forever : score(outlook);
    return {known_or(value, forever), outlook.first_rank};
  }
};

Outlook SiteTree::outlook_of(std::uint32_t site, std::int32_t cores) {
  const Offer& offer = plan_.offer(site);
  if (offer.cores <= 0) return {};
  const GridSite& place = *offer.site;
  const std::uint32_t rank = rank_of(site);
  return {offer.load,
          offer.stretch,
          plan_.free_at(site, cores),
          1.0 * place.cores,
          place.speed,
          offer.pace,
          offer.bandwidth,
          place.widest_job,
          rank,
          rank};
}

std::span<const std::uint32_t> SiteTree::sites_of(std::size_t leaf) const {
  const std::size_t first = std::min(leaf * sites_in_a_leaf, sites_.size());
  return std::span(sites_).subspan(first, std::min(sites_in_a_leaf, sites_.size() - first));
}

void SiteTree::begin_era() {
  era_ = plan_.era();
  // An era that was worth a tree is usually followed by another.
  searches_ = searches_ > 2 * searches_before_building ? searches_before_building : 0;
  if (question_ != SiteQuestion::lowest) ranks_ = inverse_of(plan_.cheapest_first());
}

void SiteTree::build() {
  if (question_ == SiteQuestion::cheapest) {
    sites_ = inverse_of(ranks_);
  } else if (sites_.empty()) {
    // The more alike a group's sites are, the nearer its outlook is to that of its best.
    sites_ = indices_below<std::uint32_t>(plan_.site_count());
    std::ranges::stable_sort(sites_, {}, [&](std::uint32_t site) {
      const GridSite& place = *plan_.offer(site).site;
      return std::pair(question_ == SiteQuestion::lowest ? place.cores : 0, place.speed);
    });
  }
  positions_ = inverse_of(sites_);
  nodes_.resize(2 * std::bit_ceil(sites_.size() / sites_in_a_leaf + 1));
  for (std::size_t leaf = 0; leaf < leaves(); ++leaf) sum_up(leaf);
  for (std::size_t node = leaves() - 1; node > 0; --node)
    (nodes_[node] = nodes_[2 * node]).include(nodes_[2 * node + 1]);
  changes_seen_ = plan_.changes().size();
}

void SiteTree::sum_up(std::size_t leaf) {
  Outlook& group = nodes_[leaves() + leaf] = {};
  for (const std::uint32_t site : sites_of(leaf)) group.include(outlook_of(site, 1));
}

void SiteTree::catch_up() {
  std::uint32_t previous = no_site;  // A job is planned, queued and sent, each of which is a change.
  for (const std::uint32_t site : plan_.changes().subspan(changes_seen_)) {
    if (std::exchange(previous, site) == site) continue;
    const std::size_t leaf = positions_[site] / sites_in_a_leaf;
    sum_up(leaf);
    for (std::size_t node = (leaves() + leaf) / 2; node > 0; node /= 2)
      (nodes_[node] = nodes_[2 * node]).include(nodes_[2 * node + 1]);
  }
  changes_seen_ = plan_.changes().size();
}

void SiteTree::ask(std::uint32_t site, Search& search) {
  const Search::Standing standing = search.standing_of(outlook_of(site, search.need.cores));
  if (!(standing < search.lowest) || !plan_.allows(search.need, site)) return;
  search.lowest = standing;
  search.best = site;
}

void SiteTree::descend(std::size_t node, Search& search) {
  if (node >= leaves()) {
    for (const std::uint32_t site : sites_of(node - leaves())) ask(site, search);
    return;
  }
  std::pair first(search.standing_of(nodes_[2 * node]), 2 * node);
  std::pair second(search.standing_of(nodes_[2 * node + 1]), 2 * node + 1);
  if (second < first) std::swap(first, second);
  if (first.first < search.lowest) descend(first.second, search);
  if (second.first < search.lowest) descend(second.second, search);
}

std::optional<std::uint32_t> SiteTree::lowest(const JobNeed& need, const Score& score) {
  if (era_ != plan_.era()) begin_era();
  Search search{need, score, plan_.now()};
  if (++searches_ <= searches_before_building) {
    for (std::uint32_t site = 0; site < plan_.site_count(); ++site) ask(site, search);
  } else {
    searches_ == searches_before_building + 1 ? build() : catch_up();
    descend(1, search);
  }
  return search.best;
}

}  // namespace gridwright
