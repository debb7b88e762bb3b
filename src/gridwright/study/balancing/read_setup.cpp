#include <algorithm>
#include <bit>
#include <cmath>

#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/study/balancing/read_setup.hpp>

namespace gridwright::balancing {
namespace {

enum class Shape : std::uint8_t { complete, ring, torus, hypercube };

class SetupReader {
 public:
  SetupReader(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices)
      : scenario_(scenario),
        settings_(scenario.table("balancing")),
        jobs_(workload.jobs),
        notices_(notices),
        kind_(chosen_kind(settings_, "policy", balancer_kinds())) {}

  Setup read() && {
    setup_.seed = static_cast<std::uint64_t>(scenario_.integer("seed"));
    setup_.begin = jobs_.ready(0);
    read_service();
    read_machine(scenario_, setup_, notices_);
    for (const NodeSpec& node : setup_.nodes) names_.intern(node.name);
    check_tasks();
    read_origins();
    read_control();
    read_groups();
    read_information();
    read_moves();
    read_traffic();
    read_policy();
    read_sampling();
    return std::move(setup_);
  }

 private:
  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(setup_.nodes.size()); }

  [[nodiscard]] NodeId node_named(std::string_view name) const {
    const NameId found = names_.find(name).value_or(0);
    if (found == 0) throw InputError("unknown node {}; {}", quote(name), suggest(name, names_.all()));
    return found - 1;
  }

  void read_service() {
    if (!settings_.has("service")) return;
    const Scope table = settings_.table("service");
    ServiceSetup& service = setup_.service.emplace();
    service.forwarding = table.choice<Forwarding>("forwarding");
    if (service.forwarding == Forwarding::redirect) service.setup_bytes = table.number("setup");
    if (kind_.name.ends_with("lc")) service.linger = table.number("linger");
  }

  /// Also estimates for how long the cluster will have tasks.
  void check_tasks() {
    double cores = 0;
    double power = 0;
    for (const NodeSpec& node : setup_.nodes) {
      cores += node.cores;
      power += node.cores * node.speed;
    }
    Seconds total = 0;
    Seconds longest = 0;
    for (Row job = 0; job < jobs_.size(); ++job) {
      if (jobs_.cores_asked(job) > 1) {
        throw InputError("job {} asks for {}, and a balanced task takes one; leave it out with --filter 'cores=1'",
                         quote(jobs_.id[job]), format_count(jobs_.cores_asked(job), "core"));
      }
      const Seconds length = known_or(jobs_.runtime[job], jobs_.work[job] * cores / power);
      if (!(length <= longest_time))
        throw InputError("job {} would run for over 1e12 s; check its work and the nodes' speed", quote(jobs_.id[job]));
      total += length;
      longest = std::max(longest, length);
    }
    span_ = jobs_.ready(jobs_.size() - 1) - setup_.begin + std::max(total / cores, longest);
    busy_time_ = std::min(span_, total);

    std::vector<std::string_view> unused;
    const auto note = [&](std::string_view name, const auto& column) {
      if (!column.empty()) unused.push_back(name);
    };
    note("gpus", jobs_.gpus);
    note("features", jobs_.features);
    note("licenses", jobs_.licenses);
    note("site", jobs_.site);
    note("files", jobs_.files);
    if (!setup_.service) note("output", jobs_.output);
    if (setup_.service) note("host", jobs_.host);
    if (!unused.empty()) notices_.push_back("balancing does not use the jobs' " + join(unused, ", "));
    if (!jobs_.limit.empty()) notices_.emplace_back("balanced nodes do not stop a job at its limit");
  }

  void read_origins() {
    setup_.entry_nodes = node_count();
    if (setup_.service) return;
    setup_.entry_nodes = static_cast<NodeId>(settings_.number_or("entry_nodes", node_count()));
    if (setup_.entry_nodes > node_count())
      throw settings_.error("entry_nodes", "the cluster has only " + format_count(node_count(), "node"));
    if (!jobs_.host.empty()) setup_.origins.assign(jobs_.host.names().size(), no_node);
    for (Row job = 0; job < jobs_.host.size(); ++job) {
      NodeId& origin = setup_.origins[jobs_.host.id(job)];
      try {
        if (jobs_.host.id(job) != 0 && origin == no_node) origin = node_named(jobs_.host[job]);
      } catch (const InputError& fault) {
        throw InputError("job {} arrives at the {}", quote(jobs_.id[job]), fault.what());
      }
    }
  }

  void read_control() {
    ControlSetup& control = setup_.control;
    const bool needs_centre = kind_.is_central() || setup_.service || settings_.has("failure");
    control.kind = needs_centre ? Control::central : Control::distributed;
    if (settings_.has("control")) control.kind = settings_.choice<Control>("control");
    control.group_size = node_count();
    if (control.kind == Control::distributed) {
      if (!kind_.is_central() && !setup_.service) return;
      throw settings_.error("control", fmt::format("{} needs a central balancer; choose central or two-level",
                                                   setup_.service ? "a service" : kind_.name));
    }
    control.decision_time = settings_.number("decision_time");
    if (control.kind == Control::two_level) {
      const double size = settings_.number_or("group_size", std::ceil(std::sqrt(node_count())));
      control.group_size = std::min(static_cast<NodeId>(size), node_count());
      control.group_threshold = settings_.number("group_threshold");
    }
    if (!settings_.has("failure")) return;
    const Scope failure = settings_.table("failure");
    control.failure = {Distribution(failure.text("uptime")), Distribution(failure.text("downtime")), 1};
    if (!failure.flag("standby")) return;
    control.standby = {failure.number("heartbeat"), static_cast<std::int32_t>(failure.integer("misses")),
                       failure.number("takeover")};
  }

  [[nodiscard]] Topology shaped(Shape shape, NodeId nodes) const {
    if (shape == Shape::hypercube && !std::has_single_bit(nodes)) {
      throw settings_.error("topology", fmt::format("a hypercube has 2, 4, 8, ... nodes, and not {}", nodes));
    }
    constexpr std::array makers{Topology::complete, Topology::ring, Topology::torus, Topology::hypercube};
    return makers[static_cast<std::size_t>(shape)](nodes);
  }

  /// By group, in each group's own numbers.
  [[nodiscard]] std::vector<std::vector<Topology::Link>> read_links() const {
    const NodeId size = setup_.control.group_size;
    std::vector<std::vector<Topology::Link>> links((node_count() + size - 1) / size);
    const auto find = [this](const std::string& name) { return node_named(name); };
    for (const Scope& link : settings_.entries("link")) {
      const NodeId from = link.parsed("from", find);
      const NodeId to = link.parsed("to", find);
      if (from / size != to / size) throw link.error("to", "this is in another group, and links join nodes of one");
      links[from / size].emplace_back(from % size, to % size);
    }
    return links;
  }

  void read_groups() {
    const bool has_neighbours = kind_.sight == Sight::loads || kind_.sight == Sight::neighbours;
    const bool has_links = has_neighbours && settings_.has("link");
    if (has_links && settings_.has("topology")) throw settings_.error("topology", "give this or links, not both");
    Shape shape = kind_.sight == Sight::neighbours ? Shape::torus : Shape::complete;
    if (kind_.name == "dimension-exchange") shape = Shape::hypercube;
    if (has_neighbours && settings_.has("topology")) shape = settings_.choice<Shape>("topology");
    const auto links = has_links ? read_links() : std::vector<std::vector<Topology::Link>>();
    for (NodeId first = 0; first < node_count(); first += setup_.control.group_size) {
      const NodeId nodes = std::min(setup_.control.group_size, node_count() - first);
      setup_.groups.push_back(has_links ? Topology(nodes, links[setup_.groups.size()]) : shaped(shape, nodes));
      if (const std::optional<NodeId> lost = setup_.groups.back().cut_off()) {
        throw settings_.error("link",
                              fmt::format("the topology is disconnected: no path joins {} to {}; add a link",
                                          quote(setup_.nodes[first + *lost].name), quote(setup_.nodes[first].name)));
      }
    }
  }

  /// Refuses a period so short that its rounds, each over so many nodes or links, would take hours.
  void check_rounds(std::string_view name, Seconds period, double items) const {
    constexpr double most_visits = 1e10;
    constexpr double round_overhead = 20;
    const double rounds = busy_time_ / period;
    if (rounds * (items + round_overhead) <= most_visits) return;
    throw settings_.error(name, fmt::format("these tasks would take about {:.2g} rounds; give at least {:.2g} s",
                                            rounds, 1.1 * busy_time_ * (items + round_overhead) / most_visits));
  }

  void read_information() {
    InformationSetup& information = setup_.information;
    if (kind_.sight == Sight::loads || kind_.sight == Sight::neighbours)
      information.index = settings_.choice<LoadIndex>("load_index");
    if (information.index != LoadIndex::queue) information.window = settings_.number("window");
    if (kind_.sight != Sight::loads && setup_.control.kind != Control::two_level) return;
    information.report_interval = settings_.number("report_interval");
    if (information.report_interval == 0) return;
    if (information.report_interval < setup_.network.latency)
      throw settings_.error("report_interval", "this is shorter than the latency of a report");
    check_rounds("report_interval", information.report_interval, node_count());
  }

  void read_moves() {
    MoveSetup& moves = setup_.moves;
    const bool takes_running = kind_.action == Action::moves || kind_.action == Action::both;
    const bool places = kind_.action == Action::places || kind_.action == Action::both;
    if (kind_.action == Action::places &&
        (setup_.service || (kind_.sight == Sight::nothing && setup_.groups.size() == 1)))
      return;
    moves.cost = settings_.number("move_cost");
    if (takes_running) moves.is_preemptive = settings_.text("moves") == "preemptive";
    if (moves.is_preemptive) moves.state_bytes = settings_.number("state_size");
    if (places || !setup_.shares_cores || moves.is_preemptive) return;
    throw settings_.error("sharing",
                          fmt::format("no task waits on shared cores, so {} would have nothing to move{}", kind_.name,
                                      takes_running ? "; set balancing.moves = \"preemptive\"" : ""));
  }

  void read_traffic() {
    if (!settings_.has("traffic")) return;
    const Scope traffic = settings_.table("traffic");
    if (traffic.has("by") == traffic.has("team_size")) throw settings_.error("traffic", "give either team_size or by");
    setup_.traffic.bytes = traffic.number("bytes");
    const NetworkSetup& network = setup_.network;
    if (network.latency == 0 && network.port_rates.empty() && !network.platform)
      throw traffic.error("bytes", "this would take no time; give balancing.bandwidth");
    std::vector<std::uint32_t>& teams = setup_.traffic.teams;
    if (traffic.has("team_size")) {
      const std::int64_t size = traffic.integer("team_size");
      for (Row job = 0; job < jobs_.size(); ++job) teams.push_back(job / size + 1);
      return;
    }
    const NameColumn& column = jobs_.*std::get<NameColumn JobTable::*>(find_job_column(traffic.text("by"))->member);
    if (column.empty()) throw traffic.error("by", "the jobs have no such column");
    for (Row job = 0; job < jobs_.size(); ++job) teams.push_back(column.id(job));
  }

  void read_weights() {
    const auto power = [](const NodeSpec& node) { return node.cores * node.speed; };
    if (!settings_.has("weights")) {
      // In tenths of the weakest node, so that 1 and 1.5 keep their ratio.
      const double weakest = power(std::ranges::min(setup_.nodes, {}, power));
      for (NodeSpec& node : setup_.nodes)
        node.weight = static_cast<std::int32_t>(std::min(std::round(10 * power(node) / weakest), 1e9));
      return;
    }
    const std::vector<double> weights = settings_.numbers("weights");
    if (weights.size() != node_count())
      throw settings_.error("weights", fmt::format("there are {} for {}; give one for each", weights.size(),
                                                   format_count(node_count(), "node")));
    if (std::ranges::max(weights) == 0) throw settings_.error("weights", "give at least one above 0");
    for (NodeId node = 0; node < node_count(); ++node)
      setup_.nodes[node].weight = static_cast<std::int32_t>(weights[node]);
  }

  /// For how long a single message, decision or move can keep the cluster from emptying.
  [[nodiscard]] Seconds longest_delay() const {
    const std::vector<double>& rates = setup_.network.port_rates;
    const double bytes = std::max(setup_.moves.state_bytes, setup_.traffic.bytes);
    return setup_.network.latency + setup_.control.decision_time + setup_.moves.cost +
           (rates.empty() ? 0 : bytes / std::ranges::max(rates));
  }

  void read_policy() {
    if (kind_.sight == Sight::connections) read_weights();
    if (kind_.sight == Sight::queues) {
      const std::string& estimates = scenario_.table("workload").text("estimates");
      setup_.knows_lengths = estimates == "exact";
      setup_.trusts_limits = estimates == "given";
    }
    setup_.policy = kind_.name;
    setup_.make_balancer = kind_.configure({settings_, settings_, setup_.information.index});
    double items = node_count();
    for (const Topology& group : setup_.groups)
      items += kind_.sight == Sight::neighbours ? static_cast<double>(group.arcs()) : 0;
    busy_time_ += longest_delay();
    check_rounds("period", setup_.make_balancer()->period(), items);
  }

  void read_sampling() {
    constexpr std::size_t usual_samples = 400;
    constexpr std::size_t most_samples = 1'000'000;
    if (!settings_.has("sample_interval")) {
      setup_.most_samples = usual_samples;
      setup_.sample_interval = std::exp2(std::ceil(std::log2(std::max(span_, 1e-6) / usual_samples)) - 1);
      return;
    }
    setup_.most_samples = 4 * most_samples;
    setup_.sample_interval = settings_.number("sample_interval");
    if (span_ / setup_.sample_interval > most_samples)
      throw settings_.error("sample_interval", fmt::format("that is over a million rows; give at least {:.2g} s",
                                                           1.1 * span_ / most_samples));
    check_rounds("sample_interval", setup_.sample_interval, node_count());
  }

  const Scope& scenario_;
  Scope settings_;
  const JobTable& jobs_;
  std::vector<std::string>& notices_;
  BalancerKind kind_;
  Setup setup_;
  Names names_;
  Seconds span_ = 0;       ///< From the first arrival to the last end, if tasks were spread evenly.
  Seconds busy_time_ = 0;  ///< The part of that for which the cluster has tasks, at most.
};

}  // namespace

Setup read_setup(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices) {
  return SetupReader(scenario, workload, notices).read();
}

}  // namespace gridwright::balancing
