#pragma once

#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/grid/grid_site.hpp>
#include <gridwright/study/workload/workload.hpp>

// What a site has besides its cores: a price, a calendar, traces and failures.
namespace gridwright {

std::vector<Setting> site_condition_settings();
Setting failure_setting();
Setting start_date_setting();
/// A length of time that repeats. Throws InputError if it is always 0.
Distribution read_spell(const Scope& table, std::string_view name);

Setting baud_setting();

/// A port's bytes a second; infinite if the table has no `baud`.
double read_baud(const Scope& table);

/// Whether a site has a calendar of its own.
bool keeps_local_time(const Scope& entry);

void read_site_conditions(const Scope& scenario, const Scope& entry, const Workload& workload, GridSite& site);

/// The two go together because writing checkpoints slows a site's jobs.
void read_failure_and_pace(const Scope& failure, std::shared_ptr<const StepTrace> speed, std::optional<LocalLoad> load,
                           GridSite& site);

}  // namespace gridwright
