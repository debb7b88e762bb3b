#include <algorithm>

#include <gridwright/study/placement/pool_record.hpp>
#include <gridwright/study/volumes/timeline_figures.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, volume_filter_names.size()> reasons{
    "no pool is in its zone",
    "no pool in its zone has room",
    "no pool with room has the capabilities of its type",
    "no suitable pool with room holds a volume of its same_host",
    "every suitable pool with room holds a volume that it must be apart from",
    "no suitable pool with room can honour its IOPS or throughput"};

Datum pool_row(const PoolLedger& ledger, PoolId pool) {
  const StoragePool& report = ledger.storage().pools[pool];
  Datum row;
  row.set("name", report.name)
      .set("zone", ledger.storage().zones[report.zone])
      .set("in_use", ledger.is_in_use(pool))
      .set("count", ledger.volume_counts()[pool])
      .set("used_gb", ledger.provisioned(pool))
      .set("capacity_gb", ledger.limit(pool))
      .set("fill", ledger.fill(pool))
      .set("iops", ledger.iops()[pool])
      .set("max_iops", report.iops)
      .set("throughput", ledger.throughput()[pool])
      .set("max_throughput", report.throughput);
  return row;
}

Datum rejection_rows(const Storage& storage, std::span<const Verdict> verdicts) {
  std::vector<Verdict> rejected;
  std::ranges::copy_if(verdicts, std::back_inserter(rejected), [](const Verdict& any) { return any.pool == unplaced; });
  std::ranges::sort(rejected, {}, &Verdict::volume);
  Datum rows = Datum::list();
  for (const Verdict& verdict : rejected) {
    Datum row;
    row.set("index", verdict.volume)
        .set("id", storage.id_of(verdict.volume))
        .set("filter", name_of(verdict.stopped_by));
    row.set("reason", reasons[static_cast<std::size_t>(verdict.stopped_by)]);
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::ptrdiff_t violations(const PoolLedger& ledger) {
  std::ptrdiff_t count = 0;
  for (VolumeId volume = 0; volume < std::ssize(ledger.storage().volumes); ++volume)
    count += ledger.is_violated(volume) ? 1 : 0;
  return count;
}

Datum pool_figures(const PoolLedger& ledger, std::span<const Verdict> verdicts) {
  const auto rejected = std::ranges::count(verdicts, unplaced, &Verdict::pool);
  Datum figures;
  figures.set("placed", std::ssize(verdicts) - rejected)
      .set("rejected", rejected)
      .set("rejected_by", rejections_by_filter(verdicts))
      .set("violated", violations(ledger))
      .set("pools_in_use", ledger.pools_in_use())
      .set("mean_fill", ledger.mean_fill());
  return figures;
}

Datum plan_figures(const Storage& storage, const Consolidation& plan) {
  double size = 0;
  for (const Migration& move : plan.migrations) size += storage.volumes[move.volume].size;
  return Datum().set("moved", plan.migrations.size()).set("moved_gb", size);
}

void add_pool_details(const PoolLedger& ledger, std::span<const Verdict> verdicts, Datum& result) {
  const Storage& storage = ledger.storage();
  Datum assignment = Datum::list();
  Datum names = Datum::list();
  Datum violated = Datum::list();
  for (VolumeId volume = 0; volume < std::ssize(storage.volumes); ++volume) {
    const PoolId pool = ledger.pool_of(volume);
    assignment.push_back(pool == unplaced ? Datum() : Datum(storage.pools[pool].name));
    names.push_back(storage.ids[volume + 1]);
    if (ledger.is_violated(volume)) violated.push_back(volume);
  }
  Datum pools = Datum::list();
  for (PoolId pool = 0; pool < std::ssize(storage.pools); ++pool) pools.push_back(pool_row(ledger, pool));
  result.set("minimized", "pools").set("item", "volume").set("target", "pool");
  result.set("assignment", std::move(assignment)).set("names", std::move(names)).set("pools", std::move(pools));
  result.set("rejections", rejection_rows(storage, verdicts)).set("violations", std::move(violated));
}

void add_plan_details(const Storage& storage, const Consolidation& plan, Datum& result) {
  Datum emptied = Datum::list();
  for (const PoolId pool : plan.emptied) emptied.push_back(storage.pools[pool].name);
  Datum migrations = Datum::list();
  for (const Migration& move : plan.migrations) {
    Datum row;
    row.set("step", migrations.items().size() + 1).set("id", storage.id_of(move.volume));
    row.set("size_gb", storage.volumes[move.volume].size);
    row.set("from", storage.pools[move.from].name).set("to", storage.pools[move.to].name);
    migrations.push_back(std::move(row));
  }
  result.set("emptied", std::move(emptied)).set("migrations", std::move(migrations));
}

Datum candidate_counts(const Storage& storage, std::span<const Verdict> verdicts) {
  Datum counts = Datum::list();
  auto next = verdicts.begin();
  for (VolumeId volume = 0; volume < std::ssize(storage.volumes); ++volume) {
    counts.push_back(next != verdicts.end() && next->volume == volume ? Datum((next++)->candidates) : Datum());
  }
  return counts;
}

}  // namespace gridwright
