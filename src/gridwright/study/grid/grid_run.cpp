#include <gridwright/engine/network/make_links.hpp>
#include <gridwright/engine/network/ports.hpp>
#include <gridwright/study/grid/grid_run.hpp>

namespace gridwright {

GridRun::GridRun(Engine& engine, Ledger& ledger, const GridSetup& setup)
    : setup_(setup), network_(connect(engine)), grid_(engine, ledger, setup.sites, setup.information, network_) {
  if (!setup.transfers.empty()) replay_.emplace(engine, *network_, setup.transfers);
  for (Row job = 0; job < setup.pins.size(); ++job) grid_.set_pin(job, setup.pins[job]);
  grid_.begin_failures(setup.begin, setup.seed);
  for (std::size_t i = 0; i < setup.controls.size(); ++i) {
    engine.schedule(setup.controls[i].time, Phase::last, Callback::to<&GridRun::control>(this), i);
  }
  for (const Experiment& experiment : setup.experiments) {
    brokers_.push_back(std::make_unique<Broker>(grid_, experiment, setup.seed));
  }
  if (setup.extension) extension_ = setup.extension->begin(grid_, network_);
}

Network* GridRun::connect(Engine& engine) {
  if (!setup_.port_rates.empty()) ports_ = std::make_unique<Ports>(engine, setup_.port_rates);
  if (!setup_.platform) return ports_.get();
  flows_ = make_shared_links(engine, *setup_.platform, setup_.flow_rules);
  if (setup_.background.empty()) return flows_.get();
  return &busy_.emplace(engine, *flows_, setup_.background, setup_.seed, setup_.begin,
                        [this] { return !grid_.is_done() || (replay_ && !replay_->is_done()); });
}

void GridRun::arrive(std::uint64_t job) {
  if (grid_.ledger().is_over(job)) return;
  if (extension_) return extension_->arrive(job);
  const NameId user = grid_.ledger().jobs().user.id(job);
  if (!brokers_.empty()) return brokers_[setup_.experiment_of[user]]->submit(job);
  const SiteId site = grid_.pin(job);
  grid_.send(job, {site, setup_.homes[user], setup_.sites[site].price_at(grid_.engine().now())});
}

Obstacle GridRun::obstacle(Row job) {
  return extension_ && grid_.site_of(job) == no_site ? extension_->obstacle(job) : grid_.obstacle(job);
}

void GridRun::control(std::uint64_t position) {
  const JobControl& control = setup_.controls[position];
  switch (control.action) {
    case JobControl::Action::cancel:
      return grid_.cancel(control.job);
    case JobControl::Action::pause:
      return grid_.pause(control.job);
    case JobControl::Action::resume:
      return grid_.resume(control.job);
    case JobControl::Action::move:
      return grid_.move(control.job, control.site);
  }
}

GridRecord GridRun::close() {
  GridRecord record;
  for (const auto& broker : brokers_) record.outcomes.push_back(broker->outcome());
  record.staging = grid_.take_staging();
  record.failures = grid_.failures();
  if (replay_) record.transfers = replay_->take();
  if (flows_) record.loads = flows_->take_loads();
  if (extension_) record.extension = extension_->close();
  if (busy_) {
    record.background_sent = busy_->sent();
    record.background_dropped = busy_->dropped();
  }
  return record;
}

}  // namespace gridwright
