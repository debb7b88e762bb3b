#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/text_table.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/explanation.hpp>

#include "command.hpp"
#include "printing.hpp"

namespace gridwright::cli {
namespace {

class ExplanationText {
 public:
  explicit ExplanationText(const Datum& facts) : facts_(facts), zone_(facts["zone"].text()) {}

  [[nodiscard]] std::string whole() const { return headline() + causes() + periods() + priority(); }

 private:
  [[nodiscard]] std::string when(const Datum& time) const {
    if (facts_["origin"].is_null()) return format_number(time.number()) + " s";
    return zone_.format(facts_["origin"].number() + time.number());
  }

  [[nodiscard]] std::string headline() const {
    std::string text = fmt::format("Job {}{} asked for {}{} at {}{}.\n", printable(facts_["job"].text()),
                                   facts_["user"].is_null() ? "" : " of user " + printable(facts_["user"].text()),
                                   format_count(static_cast<std::size_t>(facts_["cores"].number()), "core"),
                                   facts_["limit"].is_null() ? "" : " for " + format_duration(facts_["limit"].number()),
                                   when(facts_["submit"]), facts_["origin"].is_null() ? "" : " " + zone_.name());
    if (facts_["start"].is_null()) {
      text += fmt::format("It never ran: it was {}, for the reason '{}'.", facts_["state"].text(),
                          spaced(facts_["reason"].text()));
    } else if (facts_["wait"].number() == 0) {
      text += "It started as soon as it was free to.";
    } else {
      text += fmt::format("It waited {}, and started at {}.", format_duration(facts_["wait"].number()),
                          when(facts_["start"]));
    }
    return text +
           (facts_["logged_start"].is_null()
                ? ""
                : fmt::format(" In the log it started at {}.", when(facts_["logged_start"]))) +
           "\n";
  }

  [[nodiscard]] std::string causes() const {
    const Datum& causes = facts_["causes"];
    if (causes.keys().empty()) return "";
    TextTable table;
    for (const std::string& cause : causes.keys())
      table.add({"  " + spaced(cause), format_duration(causes[cause].number())});
    return "\nWhat held it back:\n" + table.to_string();
  }

  /// The first and last periods of a long wait; JSON has them all.
  [[nodiscard]] std::string periods() const {
    constexpr std::size_t shown_at_each_end = 12;
    const std::vector<Datum>& all = facts_["periods"].items();
    if (all.empty()) return "";
    TextTable table(4);
    table.add({"from", "for", "ahead", "why"});
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i == shown_at_each_end && all.size() > 2 * shown_at_each_end + 1) {
        table.add(
            {"...", "", "", fmt::format("{} more; --format csv lists them all", all.size() - 2 * shown_at_each_end)});
        i = all.size() - shown_at_each_end;
      }
      const Datum& period = all[i];
      std::vector<std::string> ids;
      for (const Datum& id : period["jobs"].items()) ids.push_back(id.text());
      table.add({when(period["from"]), format_duration(period["until"].number() - period["from"].number()),
                 format_number(period["jobs_ahead"].number()),
                 period["detail"].text() +
                     (ids.empty() ? "" : fmt::format(" ({} {})", ids.size() == 1 ? "job" : "jobs", join(ids, ", ")))});
    }
    return "\n" + table.to_string();
  }

  [[nodiscard]] std::string priority() const {
    const Datum& priority = facts_["priority"];
    if (priority.is_null()) return "";
    TextTable table;
    table.add({"  term", "value", "weight", "points"});
    for (const Datum& term : priority["terms"].items()) {
      table.add({"  " + term["name"].text(), format_number(term["value"].number(), 3),
                 fmt::format("{}", term["weight"].number()), format_number(term["points"].number(), 2)});
    }
    table.add({"  priority", "", "", format_number(priority["total"].number(), 2)});
    return fmt::format("\nIts priority at {}, with {} ahead of it:\n{}", when(priority["time"]),
                       format_count(static_cast<std::size_t>(priority["jobs_ahead"].number()), "job"),
                       table.to_string());
  }

  const Datum& facts_;
  Zone zone_;
};

void explain(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::optional<std::string> id = arguments.value("job");
  if (!id) throw InputError("explain needs --job ID");
  Settings settings = scenario_of(arguments);
  const Simulation simulation(settings);
  print_notices(simulation.notices());
  const Datum facts = explain_job(simulation, *id);
  if (format == Format::json) return print(to_json(facts));
  print(format == Format::csv ? to_csv(facts["periods"]) : ExplanationText(facts).whole());
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Tell why one job waited",
          .inputs = "INPUT...",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_scenario_options({{"job", "ID", "The job, by its id in the log"}, format_option}),
          .example = "gridwright explain examples/cluster.swf --job 1500",
          .run = explain};
}

}  // namespace gridwright::cli
