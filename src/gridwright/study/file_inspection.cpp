#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <gridwright/core/datum_list.hpp>
#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/formats/optorsim/optorsim_files.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>
#include <gridwright/formats/placement/readers.hpp>
#include <gridwright/formats/placement/sheet.hpp>
#include <gridwright/formats/platform/simgrid_xml.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/formats/swf.hpp>
#include <gridwright/formats/table_reader.hpp>
#include <gridwright/study/actor_files.hpp>
#include <gridwright/study/data/workflow_study.hpp>
#include <gridwright/study/file_inspection.hpp>
#include <gridwright/study/grid/platform_inspection.hpp>
#include <gridwright/study/usage/rates_file.hpp>

namespace gridwright {
namespace {

template <class Items, class Figure>
double sum_of(const Items& items, Figure figure) {
  double sum = 0;
  for (const auto& item : items) sum += std::invoke(figure, item);
  return sum;
}

/// The first few, since a file may have thousands.
template <class Texts>
Datum some_of(const Texts& names) {
  constexpr std::size_t most_listed = 12;
  Datum list = Datum::list();
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i) list.push_back(names[i]);
  if (names.size() > most_listed) list.push_back("...");
  return list;
}

/// What the header of a table stands for; nothing for JSON.
Datum describe_header(Input& input, const TableFields& fields, const ReadOptions& options) {
  const std::string_view head = trim(input.head());
  if (head.starts_with('{') || head.starts_with('[')) return Datum::record();
  Input top(input.name(), std::string(input.head()));
  const TableReader table(top, fields, options);
  Datum columns = Datum::list();
  for (const TableColumn& column : table.columns()) {
    if (column.field != TableColumn::passed_over) columns.push_back(fields[column.field].name);
  }
  return Datum().set("columns", columns).set("ignored", list_of(table.ignored()));
}

Datum describe_rates(Input& input, const ReadOptions& options) {
  const Rates rates = read_rates(input, {options.zone, options.date_order, 0});
  Datum facts;
  facts.set("currency", rates.currency).set("decimals", rates.decimals);
  return facts.set("rates", rates.rates.size()).set("allocations", rates.allocations.size());
}

Datum describe_xml(const std::string& path, std::span<const std::string> route) {
  std::vector<std::string> ignored;
  Datum facts = describe_platform(read_simgrid_platform(path, ignored), route);
  return facts.set("ignored", list_of(ignored));
}

Datum describe_wfformat(Input& input, Notices& notices) {
  const Workflow workflow = read_recorded_workflow(input, notices);
  const double core_seconds = sum_of(topological_order(workflow, Place{input.name()}),
                                     [&](std::int32_t task) { return workflow.execution[task][0]; });
  Datum facts;
  facts.set("tasks", workflow.tasks.count).set("edges", workflow.edges.size());
  return facts.set("core_seconds", core_seconds).set("edge_bytes", sum_of(workflow.edges, &Traffic::volume));
}

Datum describe_problem(const PlacementProblem& problem) {
  Datum facts;
  if (const auto* workflow = std::get_if<Workflow>(&problem)) {
    facts.set("tasks", workflow->tasks.count).set("processors", workflow->processors.roster.count);
    return facts.set("edges", workflow->edges.size());
  }
  const auto& allocation = std::get<AllocationProblem>(problem);
  Datum limits = Datum::list();
  for (const ResourceLimit& limit : allocation.limits) limits.push_back(limit.name);
  facts.set("modules", allocation.modules.count).set("processors", allocation.processors.count);
  return facts.set("traffic_pairs", allocation.traffic.size()).set("limits", limits);
}

Datum describe_processors(Input& input) {
  const Processors processors = read_processors(input);
  Datum facts;
  facts.set("processors", processors.roster.count).set("names", some_of(processors.roster.names));
  facts.set("slowest", std::ranges::min(processors.speed)).set("fastest", std::ranges::max(processors.speed));
  return facts.set("has_bandwidths", !processors.bandwidth.empty()).set("has_latencies", !processors.latency.empty());
}

Datum describe_plan(Input& input) {
  const WrittenPlan plan = read_plan_alone(input);
  Datum facts;
  facts.set("tasks", plan.placement.assignment.size()).set("processors", plan.processors.size());
  return facts.set("objective", plan.placement.objective);
}

Datum describe_pools(Input& input) {
  Storage storage;
  read_pools(input, {}, storage);
  std::vector<std::string> names(storage.pools.size());
  std::ranges::transform(storage.pools, names.begin(), &StoragePool::name);
  const auto measured = [&](double StoragePool::* amount) {
    return sum_of(storage.pools, [&](const StoragePool& pool) { return pool.is_measured() ? pool.*amount : 0; });
  };
  Datum facts;
  facts.set("pools", storage.pools.size()).set("names", some_of(names));
  facts.set("thin", std::ranges::count(storage.pools, true, &StoragePool::is_thin));
  facts.set("unmeasured", std::ranges::count(storage.pools, false, &StoragePool::is_measured));
  return facts.set("capacity_gb", measured(&StoragePool::total)).set("free_gb", measured(&StoragePool::free));
}

Datum describe_volumes(Input& input, const ReadOptions& options, Notices& notices) {
  const Datum header = describe_header(input, volume_fields(), options);
  Storage storage;
  const VolumeFile file = read_volumes(input, options, storage, notices);
  std::vector<std::string_view> types;
  for (const VolumeType& type : std::span(storage.types).subspan(1)) types.push_back(type.name);
  Datum facts;
  facts.set("volumes", storage.volumes.size()).set("size_gb", sum_of(storage.volumes, &Volume::size));
  facts.set("iops", sum_of(storage.volumes, &Volume::iops)).set("types", some_of(types));
  return facts.set("zones", some_of(storage.zones.all())).set("has_times", file.has_times).merge(header);
}

Datum describe_volume_types(Input& input) {
  Storage storage;
  const std::vector<std::string> names = read_volume_types(input, storage);
  return Datum().set("types", names.size()).set("names", some_of(names));
}

Datum describe_zones(Input& input, Notices& notices) {
  const auto backends = read_backend_zones(input, notices);
  Names zones;
  for (const auto& [backend, zone] : backends) {
    if (zone.empty()) throw InputError(Place{input.name()}, "there is no zone for {}", quote(backend));
    zones.intern(zone);
  }
  return Datum().set("back_ends", backends.size()).set("zones", some_of(zones.all()));
}

Datum describe_transfers(Input& input, const ReadOptions& options) {
  const Datum header = describe_header(input, transfer_fields(), options);
  Names nodes;
  const auto ends = [&](std::string_view from, std::string_view to) {
    nodes.intern(from);
    nodes.intern(to);
    return Transfer();
  };
  const std::vector<Transfer> transfers = read_transfers(input, ends, options, 0);
  const auto [first, last] = std::ranges::minmax(transfers, std::less(), &Transfer::start);
  Datum facts;
  facts.set("transfers", transfers.size()).set("bytes", sum_of(transfers, &Transfer::bytes));
  facts.set("first_start", first.start.seconds()).set("last_start", last.start.seconds());
  return facts.set("nodes", some_of(nodes.all())).merge(header);
}

Datum describe_recording(Input& input) {
  const CpuRecording recording = read_cpu_recording(input);
  const double operations = sum_of(recording, [](const auto& actor) { return sum_of(actor.second, std::identity()); });
  return Datum().set("format", "CPU recording").set("actors", recording.size()).set("operations", operations);
}

Datum describe_summary(Input& input) {
  const Datum summary = read_json(input);
  return Datum()
      .set("written_by", summary["gridwright"])
      .set("format_version", summary["format_version"])
      .set("files", summary["files"]);
}

Datum describe_optorsim_grid(Input& input) {
  const std::vector<OptorSite> sites = read_optor_grid(input);
  const auto count = [&](auto holds) { return std::ranges::count_if(sites, holds); };
  Datum facts;
  facts.set("sites", sites.size()).set("computing", count([](const OptorSite& site) { return site.speed > 0; }));
  return facts.set("storing", count([](const OptorSite& site) { return site.megabytes.has_value(); }));
}

Datum describe_trace(Input& input) {
  // Values with units are bandwidths or latencies, and bare ones could be anything.
  const std::string text = input.read_all();
  for (const TraceKind kind : {TraceKind::factor, TraceKind::bandwidth, TraceKind::latency}) {
    try {
      Input again(input.name(), text);
      const auto trace = read_trace(again, kind);
      return Datum()
          .set("steps", trace->points.size())
          .set("last_time", trace->points.back().time)
          .set("repeats", trace->period > 0);
    } catch (const InputError&) {
      if (kind == TraceKind::latency) throw;
    }
  }
  return {};
}

Datum describe_matrix(Input& input) {
  Notices notices;
  const Sheet sheet = read_sheet(input, notices);
  Datum facts;
  facts.set("rows", sheet.cells.rows()).set("columns", sheet.cells.columns());
  facts.set("row_labels", some_of(sheet.row_names)).set("column_labels", some_of(sheet.column_names));
  facts.set("blank_cells", std::ranges::count_if(sheet.cells.cells(), [](double cell) { return std::isnan(cell); }));
  return facts.set("notices", list_of(notices));
}

struct Reading {
  std::string_view format;
  std::string_view use;
  Datum (*describe)(Input&);
};

template <ProblemFormat Format>
Datum describe_numbers(Input& input) {
  Notices unused;
  if (Format == ProblemFormat::bpp || Format == ProblemFormat::vbp) {
    const Packing packing = read_packing(input, {Format});
    return Datum().set("items", packing.items()).set("dimensions", packing.dimensions());
  }
  if (Format != ProblemFormat::metis) return describe_problem(read_placement_problem(input, {Format}, unused));
  const AllocationProblem graph = read_metis(input, Matrix(1, 1), 0, unused);
  return Datum().set("vertices", graph.modules.count).set("edges", graph.traffic.size());
}

/// The files without marks. Those of bare numbers state their sizes, so few fit by chance.
constexpr auto unmarked_readings = std::to_array<Reading>({
    {"ETC matrix", "give it to 'place' with --as etc", describe_numbers<ProblemFormat::etc>},
    {"QAPLIB", "give it to 'place' with --as qaplib", describe_numbers<ProblemFormat::qaplib>},
    {"CTAP", "give it to 'place' with --as ctap", describe_numbers<ProblemFormat::ctap>},
    {"METIS graph", "give it to 'place' with --as metis", describe_numbers<ProblemFormat::metis>},
    {"bin packing", "give it to 'place' with --as bpp", describe_numbers<ProblemFormat::bpp>},
    {"vector packing", "give it to 'place' with --as vbp", describe_numbers<ProblemFormat::vbp>},
    {"trace", "name it in a setting that ends in _trace", describe_trace},
    {"matrix", "give it to 'place', as costs or with --traffic or --distance", describe_matrix},
});

/// Plain objects, whose keys are the user's own.
std::array<Reading, 2> json_readings() {
  return {{{to_string(FileKind::volume_types), use_of(FileKind::volume_types), describe_volume_types},
           {to_string(FileKind::zones), use_of(FileKind::zones), [](Input& input) {
              Notices none;
              return describe_zones(input, none);
            }}}};
}

/// The first reading that takes the whole text, and the names of any others. If none does, `input` is as it was.
std::optional<Datum> try_readings(Input& input, std::span<const Reading> readings) {
  std::string text = input.read_all();
  std::optional<Datum> facts;
  Datum others = Datum::list();
  for (const auto& [format, use, describe] : readings) {
    try {
      Input again(input.name(), text);
      const Datum found = describe(again);
      if (facts) others.push_back(format);
      if (!facts) facts = Datum().set("format", format).merge(found).set("use", use);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is not of this format.
    }
  }
  if (facts) return facts->set("could_also_be", others);
  input = Input(input.name(), std::move(text));
  return {};
}

void report_bad_matrix(Input& input) {
  try {
    describe_matrix(input);
  } catch (const InputError& fault) {
    throw InputError("{} (read as a matrix, for want of a header such as 'submit,runtime,cores')", fault.what());
  }
}

/// Matrices have headings such as `job` and `gpu` too.
bool has_job_header(std::string_view head) {
  const std::optional<CsvHeader> header = job_fields().find_header(head);
  return header && std::ranges::any_of(header->names, [](const std::string& heading) {
           const std::optional<TableColumn> column = job_fields().find(heading);
           return column && is_one_of(job_fields()[column->field].name, "submit runtime work start end cores user");
         });
}

/// A matrix of 18 columns could pass for SWF, but it has its sizes above it.
bool begins_with_sizes(std::string_view head) {
  constexpr std::size_t most_sizes = 4;
  head = trim(head);
  const std::vector<std::string_view> words = split(take_until(head, '\n'), " \t");
  return !words.empty() && words.size() <= most_sizes && parse_integer(words.front());
}

/// So that a large log of an unknown format is not read whole, once for each reading.
bool is_long_and_wordy(std::string_view head) {
  constexpr std::size_t long_text = std::size_t{64} << 10;
  if (head.size() < long_text) return false;
  const std::vector<std::string_view> words = split(head.substr(head.size() - long_text / 8), " \t\n,;|\"");
  return 3 * std::ranges::count_if(words, [](std::string_view word) { return !parse_number(word); }) >
         std::ssize(words);
}

Datum describe_marked(FileKind kind, const std::string& path, Input& input, const ReadOptions& options,
                      std::span<const std::string> route, Notices& notices) {
  switch (kind) {
    case FileKind::rates:
      return describe_rates(input, options);
    case FileKind::platform:
      return describe_xml(path, route);
    case FileKind::wfformat:
      return describe_wfformat(input, notices);
    case FileKind::processors:
      return describe_processors(input);
    case FileKind::plan:
      return describe_plan(input);
    case FileKind::pools:
      return describe_pools(input);
    case FileKind::volumes:
      return describe_volumes(input, options, notices);
    case FileKind::volume_types:
      return describe_volume_types(input);
    case FileKind::zones:
      return describe_zones(input, notices);
    case FileKind::transfers:
      return describe_transfers(input, options);
    case FileKind::summary:
      return describe_summary(input);
    case FileKind::optorsim_grid:
      return describe_optorsim_grid(input);
    case FileKind::optorsim_jobs:
      notices.emplace_back("it is read with its grid, so inspect the parameters file");
      return Datum::record();
    default:
      return describe_problem(read_placement_problem(input, {}, notices));
  }
}

}  // namespace

std::optional<Datum> describe_other_file(const std::string& path, Input& input, const ReadOptions& options,
                                         std::span<const std::string> route) {
  const std::string_view head = input.head();
  if (is_marked_log(head, options)) return {};
  const FileKind kind = kind_of_file(head);
  if (kind == FileKind::scenario || kind == FileKind::configuration) return {};
  // A job table may have a `size` that is to be ignored.
  if (!options.ignore_columns.empty() && job_fields().fit(head)) return {};
  if (kind == FileKind::other_json) return try_readings(input, json_readings());
  if (kind == FileKind::unknown) {
    if (cpu_recording_fields().fit(head)) return describe_recording(input);
    if (has_job_header(head) || (is_swf(head, options) && !begins_with_sizes(head))) return {};
    if (is_long_and_wordy(head)) return {};
    if (std::optional<Datum> facts = try_readings(input, unmarked_readings)) return facts;
    if (to_lower(path).ends_with(".csv") && !trim(input.head()).empty()) report_bad_matrix(input);
    return {};
  }
  Notices notices;
  Datum facts =
      Datum().set("format", to_string(kind)).merge(describe_marked(kind, path, input, options, route, notices));
  return facts.set("notices", list_of(notices)).set("use", use_of(kind));
}

}  // namespace gridwright
