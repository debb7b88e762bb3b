#pragma once

#include <string>

#include <gridwright/analysis/rates.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

class Input;

/// Reads a TOML file of rates and allocations, with its dates on the given clock. Throws InputError with the line.
Rates read_rates(const std::string& file, const Clock& clock);
Rates read_rates(Input& input, const Clock& clock);

}  // namespace gridwright
