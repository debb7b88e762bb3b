#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/grid/grid_site.hpp>

namespace gridwright {

double GridSite::price_at(Time time) const { return prices[prices.size() == 1 ? 0 : clock.hour_at(time).civil.hour]; }

bool GridSite::meets(const SiteRequirements& requirements) const {
  const auto matches = [](std::string_view wanted, std::string_view own) {
    return wanted.empty() || equal_ignoring_case(wanted, own);
  };
  return matches(requirements.arch, arch) && matches(requirements.os, os) && cores >= requirements.cores &&
         speed >= requirements.speed;
}

bool GridSite::can_run(const JobTable& jobs, Row job) const {
  if (jobs.cores_asked(job) > widest_job) return false;
  if (!equipment || !needs_equipment(jobs, job)) return true;
  if (jobs.memory[job] > equipment->memory || jobs.gpus[job] > equipment->gpus) return false;
  return std::ranges::all_of(split(jobs.features[job], ",&:+ []()"), [this](std::string_view choice) {
    const std::vector<std::string_view> words = split(choice, "|");
    return std::ranges::find_first_of(words, equipment->features) != words.end();
  });
}

bool GridSite::lacks_reservation(const JobTable& jobs, Row job) const {
  return reservations && jobs.reservation.id(job) != 0 && !contains(*reservations, jobs.reservation[job]);
}

}  // namespace gridwright
