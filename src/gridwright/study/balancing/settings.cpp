#include <gridwright/core/usual_settings.hpp>
#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/study/balancing/settings.hpp>

namespace gridwright::balancing {
namespace {

using enum SettingType;

constexpr double most_of_a_kind = 1e7;

Setting size_setting(std::string_view name, std::string_view fallback, std::string_view help) {
  return {.name = name, .type = bytes, .fallback = fallback, .help = help, .most = 1e18};
}

Setting rate_setting(std::string_view help) {
  return {.name = "bandwidth", .type = bandwidth, .help = help, .least = 1e-3};
}

Setting without_default(Setting setting) {
  setting.fallback = {};
  return setting;
}

Setting policy_setting(bool is_stage) {
  std::vector<std::string_view> names;
  for (const BalancerKind& kind : balancer_kinds()) {
    if (!is_stage || (!kind.is_central() && kind.name != "adaptive")) names.push_back(kind.name);
  }
  if (is_stage) return without_default(choice_setting("policy", std::move(names), "What decides at that load."));
  return choice_setting("policy", std::move(names),
                        "What decides where tasks run; see [Load balancing](balancing.md).");
}

/// The policy, and those of its parameters that a stage may have too.
std::vector<Setting> policy_settings(bool is_stage) {
  return {
      policy_setting(is_stage),
      positive(number_setting(
          "threshold", "",
          "The load at which a node sends tasks away, and below which it takes them; 1 by default, or 0.8 of "
          "utilization.",
          1e9)),
      count_setting("probes", "3", "How many nodes a sender or receiver asks before it gives up.", most_of_a_kind),
      count_setting("choices", "2", "The d of `best-of-d`.", most_of_a_kind),
      positive(number_setting(
          "low", "", "Under `gradient`, a node below this load is light; 1 by default, or 0.5 of utilization.", 1e9)),
      positive(
          number_setting("high", "", "A node above this sends tasks away; 1 by default, or 0.8 of utilization.", 1e9)),
      positive(number_setting(
          "alpha", "", "The share of a difference that diffuses in a round; by default 1 / (the most neighbours + 1).",
          1)),
  };
}

Setting stage_setting() {
  std::vector<Setting> members = policy_settings(true);
  members.insert(members.begin(), number_setting("from", "", "The share of busy cores at which it takes over.", 1));
  return entries_setting("stage", "What `adaptive` does at some load. What a stage leaves out comes from `balancing`.",
                         std::move(members));
}

Setting traffic_setting() {
  return table_setting("traffic",
                       "Tasks of one team exchange data, which takes time unless they start on the same node.",
                       {size_setting("bytes", "", "Between each pair."),
                        count_setting("team_size", "", "Each so many consecutive tasks are a team.", most_of_a_kind),
                        without_default(choice_setting(
                            "by", {"group", "user", "account", "queue"},
                            "In place of `team_size`: tasks with the same name in this column are a team."))});
}

Setting balancer_failure_setting() {
  return table_setting("failure", "How the central balancer, or the top one of two levels, fails.",
                       {{"uptime", distribution, "", "From when it takes over to its failure."},
                        {"downtime", distribution, "", "From a failure to its repair."},
                        {"standby", flag, "false", "Whether a second balancer stands by."},
                        {.name = "heartbeat",
                         .type = duration,
                         .fallback = "1",
                         .help = "How often the standby expects to hear from it.",
                         .least = 1e-3,
                         .most = longest_time},
                        count_setting("misses", "3", "The heartbeats that it must miss.", most_of_a_kind),
                        time_setting("takeover", "0", "What the standby then needs to take over.")});
}

Setting service_setting() {
  return table_setting(
      "service",
      "Tasks are requests of `input` bytes with replies of `output` bytes, and the balancer is their director.",
      {choice_setting("forwarding", {"nat", "direct", "redirect"},
                      "The director relays requests and replies; only requests; or only the connection's set-up."),
       rate_setting("Of the director's port, in each direction; by default that of a node."),
       size_setting("setup", "100", "Under `redirect`, what the client and the director each send."),
       time_setting("linger", "0", "For how long `lc` and `wlc` count a closed connection as inactive."),
       {"director", text, "", "On a platform, the node that is the director."},
       {"clients", text, "", "On a platform, the node that requests come from."}});
}

}  // namespace

Setting declare_settings() {
  std::vector<Setting> members = policy_settings(false);
  members.insert(
      members.end(),
      {
          positive(
              time_setting("period", "1",
                           "Between the rounds of a periodic policy. If given, idle receivers ask again this often.")),
          count_setting("evaluations", "200", "Of the genetic algorithm in each round.", 1e6),
          count_setting("batch", "100", "The most waiting tasks that it considers in a round.", 2000),
          {.name = "weights",
           .type = integer,
           .help = "For the dispatch rules, one for each node; by default in proportion to cores times speed.",
           .is_list = true,
           .most = 65535},
          choice_setting("sharing", {"queue", "fair"}, "A node runs its tasks in order of arrival, or all at once."),
          count_setting("entry_nodes", "",
                        "Tasks without a `host` arrive at one of the first so many nodes; by default at any.",
                        most_of_a_kind),
          choice_setting("load_index", {"queue", "average", "utilization"},
                         "Tasks per core, their recent average, or the recent share of busy cores."),
          positive(time_setting("window", "10", "The time constant of recent averages.")),
          time_setting("report_interval", "0", "How often nodes report their loads; with 0 they are probed instead."),
          time_setting("latency", "0", "Of a message."),
          rate_setting("Of each node's port, in each direction; unlimited by default."),
          choice_setting("moves", {"unstarted", "preemptive"}, "Whether a task that has started may move too."),
          time_setting("move_cost", "0", "What any move takes besides its bytes."),
          size_setting("state_size", "0", "What a preemptive move sends for a task that gives no `memory`."),
          without_default(choice_setting(
              "topology", {"complete", "ring", "torus", "hypercube"},
              "Which nodes are neighbours: by default all, or a torus for the policies that go by neighbours.")),
          without_default(choice_setting(
              "control", {"distributed", "central", "two-level"},
              "Who decides. By default each node, unless the policy or a service needs a central balancer.")),
          time_setting("decision_time", "0", "What a central or a group's balancer needs to place one task."),
          count_setting("group_size", "", "Under `two-level`, the nodes of a group; by default the square root of all.",
                        most_of_a_kind),
          number_setting("group_threshold", "1",
                         "With this many tasks per core, a group refers arrivals to the top balancer.", 1e9),
          positive(time_setting("sample_interval", "",
                                "Between the rows of `imbalance.csv`; by default there are up to 400.")),
          entries_setting("link", "Two neighbours, in place of a `topology`.",
                          {{"from", text, "", "A node."}, {"to", text, "", "Another."}}),
          stage_setting(),
          traffic_setting(),
          balancer_failure_setting(),
          service_setting(),
      });
  return table_setting("balancing", "Spreads tasks of one core over the `nodes`, or over a platform's hosts.",
                       std::move(members));
}

}  // namespace gridwright::balancing
