#pragma once

#include <span>
#include <string>
#include <string_view>

#include <gridwright/report/page.hpp>
#include <gridwright/report/report.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {

/// A source's resolved scenario; empty if it has none.
Settings scenario_of(const Source& source);

/// A setting's key without the names in it, which may be people's: `config.user.*.Fairshare`.
std::string anonymous_key(std::string_view key);

/// The last section: the command, inputs, settings, seed and version that repeat the results.
void add_provenance(Page& page, std::span<const Source> sources, const ReportOptions& options);

}  // namespace gridwright
