#pragma once

#include <gridwright/storage/consolidation.hpp>
#include <gridwright/storage/volume_placer.hpp>

// Volumes on pools as a report needs them. A ledger is as the verdicts or the plan left it.
namespace gridwright {

/// How many volumes cannot have the IOPS or throughput that they ask for.
std::ptrdiff_t violations(const PoolLedger& ledger);

Datum pool_figures(const PoolLedger& ledger, std::span<const Verdict> verdicts);
Datum plan_figures(const Storage& storage, const Consolidation& plan);

/// Each volume's pool, the rejections, the violations, and each pool's load.
void add_pool_details(const PoolLedger& ledger, std::span<const Verdict> verdicts, Datum& result);
void add_plan_details(const Storage& storage, const Consolidation& plan, Datum& result);

/// By volume, how many pools passed Cinder's filters.
Datum candidate_counts(const Storage& storage, std::span<const Verdict> verdicts);

}  // namespace gridwright
