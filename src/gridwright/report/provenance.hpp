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

/// Whether a setting's value is free text, which an anonymous report leaves out.
bool may_name_someone(std::string_view key, std::string_view value);

/// A setting's value as one would type it.
std::string setting_text(const Datum& value);

/// The last section: the command, inputs, settings, seed and version that repeat the results.
void add_provenance(Page& page, std::span<const Source> sources, const ReportOptions& options);

}  // namespace gridwright
