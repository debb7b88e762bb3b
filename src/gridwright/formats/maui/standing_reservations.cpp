#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

enum class Period : std::uint8_t { day, week, infinity };

/// The attributes of one SRCFG, which may be spread over many lines.
class StandingReservation {
 public:
  StandingReservation(std::string name, Cluster& cluster) : cluster_(cluster), candidates_(cluster.nodes.size(), true) {
    reservation_.name = std::move(name);
  }

  void read(Directive& directive) {
    directive.judge(Effect::modelled);
    directives_.push_back(&directive);
    if (!read_time(directive) && !read_nodes(directive) && !read_access(directive)) directive.judge(Effect::unknown);
  }

  void finish() {
    choose_nodes();
    if (period_ == Period::day)
      repeat_daily(reservation_, days_, std::min(start_, day), std::min(end_.value_or(day), day));
    if (period_ == Period::week) {
      // Maui's week begins on Sunday.
      const Seconds start = std::fmod(start_ + 6 * day, week);
      const Seconds length = std::min(end_.value_or(week), week) - start_;
      reservation_.weekly = {{start, start + (length > 0 ? length : length + week)}};
    }
    if (!reservation_.nodes.empty()) return cluster_.reservations.push_back(std::move(reservation_));
    for (Directive* directive : directives_) {
      if (directive->effect == Effect::modelled && !cluster_.nodes.empty())
        directive->judge(Effect::not_modelled, "this reservation gets no node of the machine");
    }
  }

 private:
  bool read_time(const Directive& directive) {
    const std::string& attribute = directive.attribute;
    if (attribute == "PERIOD") {
      period_ = static_cast<Period>(directive.choice({"DAY DAILY", "WEEK WEEKLY", "INFINITY INFINITE"}));
    } else if (attribute == "STARTTIME" || attribute == "WSTARTTIME") {
      start_ = std::min(directive.duration(), week);
    } else if (attribute == "ENDTIME" || attribute == "WENDTIME") {
      end_ = directive.duration();
    } else if (attribute == "DAYS") {
      days_.clear();
      for (const std::string& name : directive.list()) {
        const std::vector<int> named = parse_weekdays(name);
        if (named.empty()) throw directive.malformed("a list of days such as MON,TUE");
        append_all(days_, named);
      }
      if (days_.empty()) throw directive.malformed("a list of days such as MON,TUE");
    } else {
      return false;
    }
    return true;
  }

  bool read_nodes(Directive& directive) {
    const std::string& attribute = directive.attribute;
    if (attribute == "HOSTLIST") {
      candidates_ &= listed_hosts(directive, cluster_);
      has_host_list_ = true;
    } else if (attribute == "NODEFEATURES" || attribute == "FEATURES") {
      candidates_ &= cluster_.nodes_with(directive.value);
    } else if (attribute == "TASKCOUNT") {
      tasks_ = directive.count();
    } else if (attribute == "ACCESS") {
      may_overlap_ = directive.choice({"DEDICATED", "SHARED"}) == 1;
    } else if (attribute == "RESOURCES") {
      for (std::string_view amount : split(directive.value, ";,+")) {
        if (is_one_of(take_until(amount, amount.find('=') != std::string_view::npos ? '=' : ':'), "PROCS"))
          cores_per_task_ = parse_integer(amount).value_or(0);
      }
      directive.judge(Effect::not_modelled, "whole nodes with at least those processors are reserved");
    } else {
      return false;
    }
    return true;
  }

  bool read_access(Directive& directive) {
    constexpr ByCredential<std::string_view> lists{{"USERLIST", "GROUPLIST", "ACCOUNTLIST", "CLASSLIST", "QOSLIST"}};
    for (const Credential kind : all_credentials) {
      if (directive.attribute != lists[kind]) continue;
      for (std::string name : directive.list()) {
        if (name.ends_with('*') || name.ends_with('-'))
          directive.judge(Effect::not_modelled, "the names are, but not the marks * and - after them");
        while (!name.empty() && std::string_view("*-+=").find(name.back()) != std::string_view::npos) name.pop_back();
        reservation_.access[kind].push_back(std::move(name));
      }
      return true;
    }
    if (directive.attribute == "TIMELIMIT" || directive.attribute == "MAXTIME") {
      reservation_.longest_overlap =
          directive.duration_of(std::string_view(directive.value).substr(0, directive.value.find_first_of("*+-")));
    } else if (directive.attribute == "FLAGS") {
      for (const std::string& flag : directive.list()) {
        reservation_.must_be_named |= is_one_of(flag, "BYNAME");
        if (!is_one_of(flag, "BYNAME DEDICATEDNODE DEDICATEDRESOURCE"))
          directive.judge(Effect::not_modelled, fmt::format("{} is not", printable(flag)));
      }
    } else {
      return false;
    }
    return true;
  }

  /// A task is a whole node unless RESOURCES says otherwise. Nodes are taken from the end of the list.
  void choose_nodes() {
    reservation_.nodes = has_host_list_ && tasks_ == 0 ? candidates_ : NodeSet(cluster_.nodes.size());
    for (const Reservation& other : cluster_.reservations) {
      if (!may_overlap_ && !has_host_list_) candidates_ -= other.nodes;
    }
    for (std::int64_t left = tasks_, node = std::ssize(cluster_.nodes) - 1; left > 0 && node >= 0; --node) {
      if (!candidates_.contains(node)) continue;
      reservation_.nodes.insert(node);
      left -= cores_per_task_ > 0 ? cluster_.nodes[node].size.cores / cores_per_task_ : 1;
    }
  }

  Cluster& cluster_;
  Reservation reservation_;
  std::vector<Directive*> directives_;
  Period period_ = Period::day;
  std::vector<int> days_ = parse_weekdays("all");
  Seconds start_ = 0;
  std::optional<Seconds> end_;
  NodeSet candidates_;
  bool has_host_list_ = false;
  bool may_overlap_ = false;
  std::int64_t tasks_ = 0;
  std::int64_t cores_per_task_ = 0;
};

}  // namespace

void read_standing_reservations(Directives& directives, Cluster& cluster) {
  Names names;
  std::vector<StandingReservation> reservations;
  for (Directive* directive : directives.all("SRCFG")) {
    if (directive->index.empty()) throw InputError(directive->place, "SRCFG lacks a name in brackets");
    const NameId number = names.intern(directive->index);
    if (number > reservations.size()) reservations.emplace_back(directive->index, cluster);
    reservations[number - 1].read(*directive);
  }
  for (StandingReservation& reservation : reservations) reservation.finish();
}

}  // namespace gridwright::maui
