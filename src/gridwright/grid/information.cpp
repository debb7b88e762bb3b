#include <algorithm>
#include <cmath>

#include <gridwright/grid/information.hpp>

namespace gridwright {

std::vector<SiteId> discover(std::span<const GridSite> sites, const SiteRequirements& requirements) {
  std::vector<SiteId> found;
  for (SiteId site = 0; site < sites.size(); ++site) {
    if (sites[site].meets(requirements)) found.push_back(site);
  }
  return found;
}

InformationService::InformationService(const Engine& engine, std::span<const GridSite> sites,
                                       const InformationRules& rules, Network* network)
    : engine_(engine), sites_(sites), rules_(rules), network_(network), monitors_(sites.size()) {
  for (SiteId site = 0; site < sites.size(); ++site) monitors_[site].cores = sites[site].cores;
}

Time InformationService::last_update() const {
  if (rules_.interval == 0) return engine_.now();
  return Time(std::floor(engine_.now().seconds() / rules_.interval) * rules_.interval);
}

void InformationService::update(SiteId site) {
  Monitor& monitor = monitors_[site];
  const Time time = last_update();
  if (time == monitor.report.updated && rules_.interval > 0) return;
  if (!monitor.predictor) monitor.predictor = rules_.predictor.make(rules_.options);
  const double missed = rules_.interval > 0 ? std::round((time - monitor.report.updated) / rules_.interval) : 1;
  const auto count = static_cast<std::size_t>(std::min(missed, static_cast<double>(monitor.predictor->memory())));
  for (std::size_t i = 0; i < std::max<std::size_t>(count, 1); ++i) monitor.predictor->observe(monitor.load);
  const VaryingPace* pace = sites_[site].pace.get();
  monitor.report = {time, std::max(monitor.predictor->predict(), 0.0), monitor.cores,
                    pace != nullptr ? pace->at(time).value : 1};
}

void InformationService::record(SiteId site, double load, std::int32_t cores) {
  if (rules_.interval > 0) update(site);
  monitors_[site].load = load;
  monitors_[site].cores = cores;
}

const InformationService::Report& InformationService::report(SiteId site) {
  update(site);
  return monitors_[site].report;
}

double InformationService::bandwidth(Endpoint from, SiteId site) {
  if (network_ == nullptr || from == sites_[site].endpoint) return forever;
  Probe& probe = probes_[std::uint64_t{from} << 32 | site];
  if (probe.updated != last_update()) {
    const double measured = network_->probe(from, sites_[site].endpoint);
    if (std::isinf(measured)) return measured;
    if (!probe.predictor) probe.predictor = rules_.predictor.make(rules_.options);
    probe.predictor->observe(measured);
    probe.updated = last_update();
  }
  return probe.predictor->predict();
}

}  // namespace gridwright
