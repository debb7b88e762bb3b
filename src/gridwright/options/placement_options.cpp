#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/options/placement_options.hpp>
#include <gridwright/options/scenario_options.hpp>

namespace gridwright {
namespace {

std::optional<double> quantity(const Arguments& arguments, std::string_view option,
                               std::optional<double> (*parse)(std::string_view), std::string_view expected,
                               double least = 0) {
  return quantity_option(arguments, option, parse, expected, least, largest_cost);
}

/// A bare 3 could mean 3% or 300%.
std::optional<double> parse_imbalance(std::string_view text) {
  const std::optional<double> share = parse_share(text);
  return share < 1 || text.ends_with('%') ? share : std::nullopt;
}

ProblemOptions problem_options_of(const Arguments& arguments) {
  const auto bytes_a_second = [](std::string_view text) { return parse_bandwidth(text); };
  ProblemOptions options{
      .format =
          static_cast<ProblemFormat>(arguments.choice("as", {"auto", "etc", "qaplib", "ctap", "metis", "bpp", "vbp"})),
      .traffic_file = arguments.value("traffic"),
      .distance_file = arguments.value("distance"),
      .is_directed = arguments.has("directed"),
      .processors = arguments.value("processors"),
      .bandwidth = quantity(arguments, "bandwidth", bytes_a_second, "a positive rate such as 10Gbps", 1e-30),
      .latency = quantity(arguments, "latency", parse_duration, "a duration such as 0.1ms"),
      .imbalance = quantity(arguments, "imbalance", parse_imbalance, "a share such as 3% or 0.03"),
      .traffic_weight = quantity(arguments, "comm-weight", parse_number, "a number of at least 0")};
  if (arguments.has("minimize")) {
    const bool is_total = arguments.choice("minimize", {"total", "bottleneck", "makespan"}) == 0;
    options.objective = is_total ? Objective::total : Objective::bottleneck;
  }
  return options;
}

PlaceSettings place_settings_of(const Arguments& arguments) {
  constexpr std::size_t most_members = 10'000;
  PlaceSettings settings;
  SearchSettings& search = settings.search;
  search.seed = count_option(arguments, "seed", search.seed, 0);
  search.form = static_cast<SearchForm>(arguments.choice("parallel", {"master-worker", "islands", "two-level"}));
  if (arguments.has("islands") && search.form == SearchForm::master_worker) {
    if (arguments.has("parallel")) throw InputError("--islands needs --parallel islands or two-level");
    search.form = SearchForm::islands;
  }
  search.evaluations = count_option(arguments, "evaluations", 0);
  search.stall = count_option(arguments, "stall", 0);
  search.islands = count_option(arguments, "islands", search.islands, 1, most_members);
  search.population = count_option(arguments, "population", 0, 2, most_members);
  search.brood = count_option(arguments, "brood", 0, 1, most_members);
  settings.threshold = count_option(arguments, "threshold", 0);
  settings.time = quantity(arguments, "time", parse_duration, "a duration such as 0.5s or 2m").value_or(forever);
  return settings;
}

VolumeOptions volume_options_of(const Arguments& arguments) {
  return {arguments.value("pools"), arguments.value("volume-types"), arguments.value("zones"),
          assignments_of(arguments), arguments.has("consolidate")};
}

std::optional<Method> method_of(const Arguments& arguments) {
  std::vector<std::string_view> names = method_names();
  names.emplace_back("all");
  const std::size_t chosen = arguments.choice("method", names);
  return names[chosen] == "all" ? std::nullopt : std::optional(static_cast<Method>(chosen));
}

}  // namespace

std::vector<Option> placement_options() {
  return {
      {"as", "etc|qaplib|ctap|metis|bpp|vbp", "The format of a file of bare numbers"},
      {"method", "NAME",
       "auto, mincut, exact, merge, min-min, max-min, sufferage, heft, cpop, cinder, ffd, bfd, local, ga, or all"},
      {"time", "DURATION", "Stop each method after this long; without any limit, after 5s or when it stalls"},
      {"evaluations", "N", "Stop after so many candidates, with the same answer on any number of threads or ranks"},
      {"stall", "N", "Stop after so many candidates in a row that are no better"},
      seed_option,
      threads_option,
      {"parallel", "FORM", "master-worker (the default), islands or two-level"},
      {"islands", "N", "How many islands; 4 by default"},
      {"population", "N", "The most candidates in a population"},
      {"brood", "N", "How many children of a population may be under way at once"},
      {"threshold", "N", "For merge, the most modules on a processor; an equal share by default"},
      {"minimize", "total|bottleneck", "The total cost, or the busiest processor's"},
      {"comm-weight", "X", "The weight of traffic against execution"},
      {"traffic", "FILE", "For a CSV of costs, the matrix of traffic between modules"},
      {"distance", "FILE", "For a CSV of costs, the matrix of distances between processors"},
      {"directed", "", "Pay for both halves of a symmetric traffic matrix"},
      {"processors", "SPEC",
       "complete:64, mesh:8x8, torus:4x4x4 or tree:4x4x4; for a workflow, speeds (1,1,2), a file or a scenario"},
      {"imbalance", "SHARE", "How far a graph's processors may exceed the mean load; 3% by default"},
      {"bandwidth", "RATE", "Between the processors of a workflow; 1Gbps by default"},
      {"latency", "DURATION", "Between the processors of a workflow; 0 by default"},
      {"recorded-speed", "X", "The platform speed at which a workflow's run times hold; its lowest by default"},
      {"pools", "FILE", "Cinder's reply to get_pools; the input then holds volumes"},
      {"volume-types", "FILE", "The extra specs of each volume type, as JSON"},
      {"zones", "FILE", "The availability zone of each back end, as JSON"},
      {"consolidate", "", "Plan migrations that empty pools"},
      {"set", "KEY=VALUE", "For volumes, such as config.capacity_weight_multiplier=-1 or volumes.pool_iops=5000", true},
      {"rankfile", "FILE", "Write the answer as an Open MPI rankfile"},
      {"hostfile", "FILE", "Write the answer as a Slurm host file"},
      {"hosts", "NAME,...", "The host of each processor, for those files; by default the processors' names", true},
      {"export", "FILE", "Write the 0-1 programme as FILE.lp or FILE.mps"},
      {"out", "DIR", "Write assignment.csv, history.csv and summary.json there"},
  };
}

PlaceRequest place_request_of(const Arguments& arguments) {
  if (arguments.inputs.size() > 1) {
    throw InputError("place takes one file; name further matrices with --traffic and --distance");
  }
  return {
      .file = arguments.inputs.front(),
      .problem = problem_options_of(arguments),
      .recorded_speed = quantity(arguments, "recorded-speed", parse_number, "operations a second, such as 2e9", 1e-30),
      .volumes = volume_options_of(arguments),
      .method = method_of(arguments),
      .settings = place_settings_of(arguments),
      .outputs = {.folder = arguments.value("out"),
                  .rankfile = arguments.value("rankfile"),
                  .hostfile = arguments.value("hostfile"),
                  .hosts = arguments.items("hosts"),
                  .programme = arguments.value("export")}};
}

}  // namespace gridwright
