#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/readers.hpp>
#include <gridwright/formats/placement/sheet.hpp>

namespace gridwright {
namespace {

using Indices = std::vector<std::size_t>;

Indices first_indices(std::size_t count) {
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Removes the row or column of that name from `indices`, and returns it.
std::optional<std::size_t> take_named(Indices& indices, const std::vector<std::string>& names, std::string_view key) {
  const auto found = std::ranges::find_if(
      indices, [&](std::size_t at) { return !names.empty() && equal_ignoring_case(spaced(names[at]), spaced(key)); });
  if (found == indices.end()) return std::nullopt;
  const std::size_t index = *found;
  indices.erase(found);
  return index;
}

Roster roster_of(const Indices& indices, const std::vector<std::string>& names) {
  Roster roster{indices.size()};
  if (names.empty()) return roster;
  for (const std::size_t index : indices) roster.names.push_back(names[index]);
  return roster;
}

Matrix select(const Sheet& sheet, const Indices& rows, const Indices& columns, double if_blank) {
  Matrix part(rows.size(), columns.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const double cell = sheet.cells[rows[row]][columns[column]];
      part[row][column] = std::isnan(cell) ? if_blank : cell;
    }
  }
  return part;
}

/// Where each of the roster stands among a sheet's labels: by name if both have names, and else in order.
Indices positions_of(const Roster& roster, const std::vector<std::string>& labels, const std::string& file) {
  Indices positions = first_indices(roster.count);
  if (labels.empty() || roster.names.empty()) return positions;
  Names known;
  for (const std::string& label : labels) known.intern(label);
  for (std::size_t& position : positions) {
    const std::string& name = roster.names[position];
    const std::optional<NameId> id = known.find(name);
    if (!id)
      throw InputError(Place{file}, "no row or column is labelled {}; {}", quote(name), suggest(name, known.all()));
    position = *id - 1;
  }
  return positions;
}

/// NaN for a blank cell.
Matrix read_square(const std::string& path, const Roster& roster, std::string_view noun, Notices& notices) {
  Input input(path);
  const Sheet sheet = read_sheet(input, notices);
  if (sheet.cells.rows() != roster.count || sheet.cells.columns() != roster.count) {
    throw InputError(Place{path}, "this has {} and {}, but there are {}", format_count(sheet.cells.rows(), "row"),
                     format_count(sheet.cells.columns(), "column"), format_count(roster.count, noun));
  }
  const Indices rows = positions_of(roster, sheet.row_names.empty() ? sheet.column_names : sheet.row_names, path);
  const Indices columns = sheet.column_names.empty() ? rows : positions_of(roster, sheet.column_names, path);
  return select(sheet, rows, columns, std::nan(""));
}

std::vector<Traffic> read_traffic(const std::string& path, const Roster& modules, bool is_directed, Notices& notices) {
  Matrix volumes = read_square(path, modules, "module", notices);
  for (std::size_t row = 0; row < volumes.rows(); ++row) {
    std::ranges::replace_if(volumes[row], [](double cell) { return std::isnan(cell); }, 0);
  }
  return traffic_of(volumes, is_directed, notices);
}

/// A blank cell takes the value across the diagonal, so that a triangle will do. If that is blank too, the processors
/// are not connected.
Matrix read_distances(const std::string& path, const Roster& processors, Notices& notices) {
  const Matrix given = read_square(path, processors, "processor", notices);
  Matrix distance = given;
  for (std::size_t from = 0; from < given.rows(); ++from) {
    for (std::size_t to = 0; to < given.rows(); ++to) {
      double& cell = distance[from][to];
      if (std::isnan(cell)) cell = from == to ? 0 : given[to][from];
      if (std::isnan(cell)) cell = impossible;
    }
  }
  return distance;
}

AllocationProblem read_costs(Input& input, Notices& notices) {
  const Sheet sheet = read_sheet(input, notices);
  Indices rows = first_indices(sheet.cells.rows());
  Indices columns = first_indices(sheet.cells.columns());
  std::vector<std::tuple<std::string, std::size_t, std::size_t>> margins;
  for (const std::string name : {"memory", "time"}) {
    const std::optional<std::size_t> column = take_named(columns, sheet.column_names, name);
    const std::optional<std::size_t> row = take_named(rows, sheet.row_names, name + "_limit");
    if (column && row) {
      margins.emplace_back(name, *row, *column);
    } else if (column || row) {
      throw InputError(Place{sheet.file}, "a limit needs both a column '{0}' and a row '{0}_limit'", name);
    }
  }
  check_placement_size(rows.size(), columns.size(), true, Place{sheet.file});
  AllocationProblem problem{.modules = roster_of(rows, sheet.row_names),
                            .processors = roster_of(columns, sheet.column_names),
                            .execution = select(sheet, rows, columns, impossible)};
  for (const auto& [name, row, column] : margins) {
    const Matrix capacity = select(sheet, {row}, columns, impossible);
    ResourceLimit limit{name, {}, {capacity.cells().begin(), capacity.cells().end()}};
    for (const std::size_t module : rows) {
      if (!std::isnan(limit.need.emplace_back(sheet.cells[module][column]))) continue;
      throw InputError(Place{sheet.file, sheet.lines[module]}, "the {} of this module is missing", name);
    }
    problem.limits.push_back(std::move(limit));
  }
  if (const auto blanks = std::ranges::count(problem.execution.cells(), impossible); blanks > 0) {
    notices.push_back(fmt::format("{}: {} taken as forbidden", sheet.file, format_count(blanks, "blank cost")));
  }
  return problem;
}

}  // namespace

AllocationProblem read_csv_allocation(Input& input, const ProblemOptions& options, Notices& notices) {
  AllocationProblem problem = read_costs(input, notices);
  const std::size_t count = problem.processors.count;
  problem.distance = Matrix::uniform(count, 0, 1);
  if (!options.traffic_file) {
    if (options.distance_file || options.processors || options.is_directed) {
      throw InputError("--distance, --processors and --directed have no effect without --traffic");
    }
    problem.objective = Objective::bottleneck;
    return problem;
  }
  problem.traffic = read_traffic(*options.traffic_file, problem.modules, options.is_directed, notices);
  if (options.distance_file && options.processors) throw InputError("give --distance or --processors, not both");
  if (options.distance_file) problem.distance = read_distances(*options.distance_file, problem.processors, notices);
  if (options.processors) problem.distance = topology_distances(*options.processors);
  if (problem.distance.rows() != count) {
    throw InputError("--processors gives {}, but the costs are for {}", problem.distance.rows(), count);
  }
  return problem;
}

}  // namespace gridwright
