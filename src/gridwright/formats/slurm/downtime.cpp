#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

class DowntimeReader {
 public:
  explicit DowntimeReader(Reading& reading) : reading_(reading), cluster_(reading.cluster), names_(cluster_.nodes) {}

  void add_outage(const Record& event) {
    const Entry* state = event.take("State");
    const Outage outage{nodes_of(event), span_of(event),
                        state != nullptr && !to_upper(state->value).starts_with("DOWN")};
    if (!outage.nodes.empty() && outage.span.start < outage.span.end) cluster_.outages.push_back(outage);
  }

  void add_reservation(const Record& record) {
    Reservation reservation{
        .name = record.name, .nodes = nodes_of(record), .span = span_of(record), .must_be_named = true};
    if (Entry* flags = record.take("Flags")) {
      flags->expect_only(
          "MAINT SPEC_NODES ALL_NODES PART_NODES IGNORE_JOBS OVERLAP STATIC STATIC_ALLOC NO_HOLD_JOBS_AFTER_END "
          "USER_DELETE MAGNETIC DAILY WEEKLY WEEKDAY WEEKEND REOCCURRING");
      reservation.must_be_named = !flags->has("MAGNETIC");
      // The database has a row for each time that a reservation came round.
      if (record.find("TimeStart") == nullptr) repeat(*flags, reservation);
    }
    for (const auto& [key, kind] : {std::pair("Users", Credential::user), std::pair("Accounts", Credential::account),
                                    std::pair("Groups", Credential::group), std::pair("QOS", Credential::qos)}) {
      const Entry* names = reservation.must_be_named ? nullptr : record.take(key);
      for (std::string& name : names != nullptr ? names->list() : std::vector<std::string>())
        reservation.access[kind].push_back(name.starts_with('-') ? "!" + name.substr(1) : name);
    }
    if (reservation.must_be_named)
      record.judge("Users Accounts Groups QOS", Effect::irrelevant,
                   "without Flags=MAGNETIC, it is for the jobs that name it");
    if (!reservation.nodes.empty() && reservation.span.start < reservation.span.end)
      cluster_.reservations.push_back(std::move(reservation));
  }

  [[nodiscard]] std::vector<std::string> unknown_nodes() const {
    const std::vector<std::string_view> all = unknown_.all();
    return {all.begin(), all.end()};
  }

 private:
  NodeSet nodes_of(const Record& record) {
    NodeSet nodes(cluster_.nodes.size());
    const Entry* list = record.take("Nodes NodeName");
    if (list == nullptr) return nodes;
    if (list->is_override() || list->has("ALL")) return nodes_named(*list, reading_, names_);
    for (const std::string& name : list->hosts()) {
      if (const std::optional<NodeId> node = names_.find(name)) {
        nodes.insert(*node);
      } else if (!reading_.switched_off.find(name)) {
        unknown_.intern(name);
      }
    }
    return nodes;
  }

  /// A date; Unix seconds in a file; or in an override a time on the log's own clock.
  [[nodiscard]] Time time_of(const Entry& entry) const {
    if (is_one_of(entry.value, "Unknown None")) return Time::never();
    if (const std::optional<double> number = parse_number(entry.value);
        number && *number >= 0 && *number <= longest_time)
      return Time(*number - (entry.is_override() ? 0 : cluster_.origin.value_or(0)));
    std::optional<double> date;
    try {
      date = parse_date(entry.value, cluster_.zone);
    } catch (const InputError&) {
      throw entry.malformed("a date that has one reading; write it as 2025-03-01T08:00:00");
    }
    if (!date) throw entry.malformed("a date, such as 2025-03-01T08:00:00");
    if (!cluster_.origin && reading_.sources.jobs != nullptr)
      throw InputError(entry.place, "{} is a date, and the jobs' times are not tied to the calendar",
                       quote(entry.value));
    return Time(*date - cluster_.origin.value_or(0));
  }

  [[nodiscard]] Span span_of(const Record& record) const {
    const Entry* start = record.take("StartTime TimeStart");
    const Entry* end = record.take("EndTime TimeEnd Duration");
    if (start == nullptr || end == nullptr)
      throw InputError(record.place, "the {} {} needs a StartTime, and an EndTime or Duration", to_string(record.kind),
                       quote(record.name));
    const Time from = time_of(*start);
    const Span span{from, is_one_of(end->key, "Duration") ? from + end->duration() : time_of(*end)};
    if (span.end < span.start) throw end->malformed("after the start");
    return span;
  }

  /// scontrol shows only the next time that it comes round, so it is taken to have held all along.
  void repeat(const Entry& flags, Reservation& reservation) const {
    const Seconds length = reservation.span.end - reservation.span.start;
    if (!flags.has("DAILY WEEKLY WEEKDAY WEEKEND") || !(length > 0 && length <= week)) return;
    const Zone zone = cluster_.origin ? cluster_.zone : Zone();
    const CivilTime start = zone.civil(cluster_.origin.value_or(reading_.sources.jobs != nullptr ? 4 * day : 0) +
                                       reservation.span.start.seconds());
    const std::vector<int> days = flags.has("WEEKLY") ? std::vector{start.weekday()}
                                                      : parse_weekdays(flags.has("DAILY")     ? "all"
                                                                       : flags.has("WEEKDAY") ? "mon-fri"
                                                                                              : "sat-sun");
    const Seconds of_day = start.hour * hour + start.minute * minute + start.second;
    repeat_daily(reservation, days, of_day, of_day + length);
    reservation.span = {flags.is_override() ? reservation.span.start : Time::dawn(), Time::never()};
  }

  Reading& reading_;
  Cluster& cluster_;
  NodeNames names_;
  Names unknown_;
};

}  // namespace

void read_downtime(Reading& reading) {
  Records& records = reading.records;
  records.apply_overrides(Kind::reservation, "Nodes");
  DowntimeReader reader(reading);
  for (const Record& event : records.all(Kind::event)) reader.add_outage(event);
  for (const Record& reservation : records.all(Kind::reservation)) reader.add_reservation(reservation);
  reading.config.strangers.push_back({"node", reader.unknown_nodes(), "events and reservations there are left out"});
}

}  // namespace gridwright::slurm
