#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/study/data/data_settings.hpp>
#include <gridwright/study/grid/broker_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

Setting file_setting() {
  return entries_setting(
      "file", "A file, or with `count` a group of them.",
      {
          count_setting("count", "", "Makes so many files, named by the entry's name and a number from 0.", 1e7),
          {"size", distribution, "", "In bytes."},
          {.name = "index",
           .type = integer,
           .help = "Its place in a ranking by content, for the economic optimisers; by default the next.",
           .least = -1e9,
           .most = 1e9},
          names_setting("at", "The stores that hold its master copies."),
          choice_setting("spread", {"all", "in-turn", "random"},
                         "A master at each of those that has room; or at one of them, by default of all stores."),
      });
}

Setting dataset_setting() {
  return entries_setting(
      "dataset", "Files from which a kind of job draws its own. A job whose `files` is empty gets a dataset by weight.",
      {
          names_setting("files", "Files and groups of files, in order; by default all."),
          number_setting("weight", "1", "Its share of the jobs, relative to the others.", 1e18),
          names_setting("sites", "Those that accept its jobs; by default all."),
          {.name = "accesses", .type = integer, .help = "How many files a job uses.", .most = 1e7},
          number_setting("fraction", "1", "In place of that: the part of the dataset, rounded down.", 1000),
          number_setting("writes", "0", "The chance that an access is a write.", 1),
          number_setting("work_per_file", "0", "Operations for each access, on top of the job's `work`.", 1e18),
          number_setting("work_per_byte", "0", "The same for each byte.", 1e18),
      });
}

std::vector<Setting> policy_settings() {
  return {
      choice_setting("access", {"staged", "streamed"},
                     "A job queues once its files are at its site; or it holds its cores while it reads them in turn."),
      choice_setting("broker",
                     {"traversal-time", "random", "round-robin", "local", "shortest-queue", "data-present",
                      "most-files", "most-files-queue", "access-cost", "queue-access-cost"},
                     "Where a job goes."),
      choice_setting("broker_knows", {"files", "dataset"}, "The files that a job will use, or only its whole dataset."),
      {.name = "max_queue",
       .type = integer,
       .help = "The broker passes over a site whose jobs ask for this many cores more than it has.",
       .most = 1e9},
      choice_setting("optimiser", names_in(optimiser_kinds()), "Whether a site keeps a copy of a file that it reads."),
      positive(time_setting("window", "1000", "How far back stores remember reads and writes.")),
      {"auction", flag, "false", "Whether a streamed job holds an auction for each file."},
      {.name = "auction_timeout", .type = duration, .fallback = "0.5", .help = "How long one takes.", .most = day},
      number_setting("auction_reduction", "0.4", "The part of that which a store's own, nested auction takes.", 1),
      {.name = "auction_reach",
       .type = integer,
       .fallback = "50",
       .help = "How many of the nearest stores are asked to bid.",
       .most = 1e9},
      choice_setting("replication", {"none", "random", "least-loaded", "tree"},
                     "Copies made in the background: popular files pushed to another site, or by gain and cost in a "
                     "tree of stores."),
      count_setting("threshold", "10", "The requests for a file at a site that make it push a copy.", 1e9),
      choice_setting("cost", names_in(replication_cost_kinds()), "How the stores of a tree weigh a copy."),
  };
}

}  // namespace

Setting data_setting() {
  std::vector<Setting> members = policy_settings();
  members.insert(
      members.end(),
      {
          choice_setting("pattern",
                         {"sequential", "random", "sample", "walk", "gaussian-walk", "zipf", "pareto", "geometric"},
                         "How a job draws files from its dataset."),
          {.name = "shape",
           .type = number,
           .help = "The exponent under `zipf` and `pareto`, 0.85 by default; under `geometric` the chance of the first "
                   "file, 0.05.",
           .least = 1e-6,
           .most = 100},
          {"one_by_one", flag, "false", "Whether each job waits for its user's previous one to end."},
          {.name = "compute_step",
           .type = duration,
           .fallback = "0",
           .help = "A streamed job's time to process a file is rounded down to a multiple of this.",
           .most = day},
          {"storage", bytes, "", "The size of a store that gives none. Unlimited by default."},
          {"prefill", flag, "false", "Whether stores begin full of copies, drawn at random."},
          entries_setting("store", "The storage of the site of this name, or else at that node of the platform.",
                          {
                              {"size", bytes, "", "By default `data.storage`."},
                              {"parent", text, "", "The store above it, under `tree` replication."},
                          }),
          file_setting(),
          dataset_setting(),
      });
  return table_setting("data", "Makes the grid a data grid; see [Data grids](data-grids.md).", std::move(members));
}

DataRules read_data_rules(const Scope& data) {
  DataRules rules;
  rules.access = data.choice<DataAccess>("access");
  rules.broker = data.choice<SiteChoice>("broker");
  rules.max_queue = data.number_or("max_queue", forever);
  rules.replication = data.choice<Replication>("replication");
  const bool is_tree = rules.replication == Replication::tree;
  // In a tree the cost function decides on copies, unless an optimiser is asked for too.
  rules.optimiser = is_tree && !data.has("optimiser") ? OptimiserKind{"none", make_no_copies_optimiser}
                                                      : chosen_kind(data, "optimiser", optimiser_kinds());
  rules.window = data.number("window");
  if (is_tree) rules.cost = chosen_kind(data, "cost", replication_cost_kinds());
  if (!is_tree && rules.replication != Replication::none) {
    rules.threshold = static_cast<std::int32_t>(data.integer("threshold"));
  }
  if (rules.access == DataAccess::staged) return rules;
  rules.compute_step = data.number("compute_step");
  if (data.flag("auction")) {
    rules.auction = {data.number("auction_timeout"), data.number("auction_reduction"),
                     static_cast<std::size_t>(data.integer("auction_reach"))};
  }
  return rules;
}

}  // namespace gridwright
