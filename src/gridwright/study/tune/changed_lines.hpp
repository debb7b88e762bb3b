#pragma once

#include <span>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

namespace gridwright {

/// Changes as people paste them: a list of records, each with its `syntax` and its `text`. The syntax is `scenario`,
/// `slurm.conf`, `maui.cfg`, or `shell` for what Slurm keeps in its database. `changes` have whole keys, and
/// `configured` is what the scheduler's files hold.
Datum changed_lines(const Settings& scenario, std::span<const Override> changes,
                    std::span<const SettingReport> configured);

/// Whether a key is a time of Slurm's that is in minutes if it has no unit.
bool counts_minutes(std::string_view key);

}  // namespace gridwright
