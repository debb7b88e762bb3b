#include <algorithm>
#include <map>

#include <gridwright/analysis/periods.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/report/pseudonyms.hpp>
#include <gridwright/study/usage/usage_study.hpp>

namespace gridwright {
namespace {

constexpr std::string_view statement_keys = "jobs core_seconds gpu_seconds charged_seconds efficiency cost";
constexpr std::string_view holder_keys =
    " jobs core_seconds gpu_seconds charged_seconds efficiency wasted_seconds mean_wait cost";
constexpr std::size_t most_bars = 12;
constexpr std::size_t most_series = 8;
constexpr std::size_t most_statement_lines = 30'000;

std::string name_in(const Datum& row, std::string_view key) { return row[key].is_null() ? "(none)" : row[key].text(); }

void sort_by(std::vector<Datum>& rows, std::string_view figure) {
  std::ranges::stable_sort(rows, std::greater(), [&](const Datum& row) { return known_or(row[figure].number(), 0); });
}

/// Adds the periods in which nothing ran, so that bars keep their distance in time.
std::vector<Datum> without_gaps(const std::string& key, const std::vector<Datum>& rows) {
  const Period period = key == "month" ? Period::months : Period::days;
  const auto time_of = [&](const Datum& row) { return parse_date(row[key].text(), Zone()).value_or(0); };
  std::vector<Datum> all;
  auto next = rows.begin();
  for (const double start : period_starts(period, time_of(rows.front()), time_of(rows.back()), Zone())) {
    if (next == rows.end()) break;
    all.push_back(time_of(*next) <= start ? *next++ : Datum().set(key, period_label(period, start, Zone())));
  }
  return all;
}

Block allocations_table(std::span<const Datum> allocations) {
  Block table("table", "Allocations");
  table.column("For", Unit::text).column("From", Unit::text).column("To", Unit::text).column("In", Unit::text);
  table.column("Granted", Unit::number).column("Used", Unit::number).column("Left", Unit::number).with("wide");
  for (const Datum& at : allocations) {
    const bool is_money = at["unit"].text() == "money";
    const double scale = is_money ? 1 : hour;
    const std::string holder = fmt::format("{} {} {}", at["account"].text(), at["group"].text(), at["user"].text());
    table.row({trim(holder), at["from"], at["to"], is_money ? "money" : "core-hours", scale * at["granted"].number(),
               scale * at["used"].number(), scale * at["left"].number(),
               to_string(is_money ? Unit::money : Unit::hours)});
  }
  return table;
}

class UsagePage {
 public:
  UsagePage(const UsageStudy& study, const ReportOptions& options)
      : study_(study), options_(options), total_(study.total()) {
    if (options.is_anonymous) names_.learn(study.jobs());
    for (const std::string_view key : {"account", "user"}) {
      std::vector<Datum> rows = rows_by({std::string(key)});
      sort_by(rows, "charged_seconds");
      if (std::ranges::any_of(rows, [&](const Datum& row) { return !row[key].is_null(); }))
        holders_.emplace_back(key, std::move(rows));
    }
    if (study.jobs().origin) months_ = rows_by({"month"});
  }

  std::string html() && {
    add_opening();
    add_trends();
    add_holders();
    add_waste();
    page_.section("Statements");
    for (const auto& [key, rows] : holders_) page_.add(statements(key, rows));
    add_terms();
    add_provenance(page_, std::vector<Source>(1), options_);
    return std::move(page_).html();
  }

 private:
  [[nodiscard]] std::vector<Datum> shown(std::vector<Datum> rows) {
    if (!options_.is_anonymous) return rows;
    for (Datum& row : rows) {
      names_.learn(row);
      row = names_.hide(row);
    }
    return rows;
  }

  [[nodiscard]] std::vector<Datum> rows_by(std::vector<std::string> keys) {
    return shown(study_.rows_by(std::move(keys)));
  }

  void add_opening() {
    const Datum terms = study_.terms();
    page_.set_currency(terms["currency"], terms["decimals"]);
    std::string period;
    if (!months_.empty()) {
      const std::string first = name_in(months_.front(), "month");
      period =
          months_.size() == 1 ? " in " + first : fmt::format(" from {} to {}", first, name_in(months_.back(), "month"));
    }
    std::string answer =
        fmt::format("{} held {} core-hours{}", format_count(static_cast<std::size_t>(total_["jobs"].number()), "job"),
                    figure_text("core_seconds", total_["core_seconds"]), period);
    if (!total_["cost"].is_null()) {
      answer += trim(fmt::format(", which cost {} {}",
                                 format_number(total_["cost"].number(), static_cast<int>(terms["decimals"].number())),
                                 terms["currency"].text()));
    }
    if (!holders_.empty() && holders_.front().second.size() > 1 && total_["charged_seconds"].number() > 0) {
      const auto& [key, rows] = holders_.front();
      answer += fmt::format("; the largest {}, {}, had {:.0f}% of the charged hours", key, name_in(rows.front(), key),
                            100 * rows.front()["charged_seconds"].number() / total_["charged_seconds"].number());
    }
    page_.open("Usage", answer + ".");
    for (const std::string_view key : split("cost charged_seconds core_seconds efficiency jobs mean_wait", " "))
      page_.figure(key, total_[key]);
    if (const double damaged = terms["skipped"]["damaged"].number(); damaged > 0)
      page_.caution(fmt::format("Left out as damaged: {}.", format_count(static_cast<std::size_t>(damaged), "record")));
  }

  void add_trends() {
    if (months_.empty()) return;
    const std::string period = months_.size() > 2 ? "month" : "day";
    const std::vector<Datum> periods = without_gaps(period, period == "month" ? months_ : rows_by({period}));
    page_.section("Trend");
    page_.add(charge_by_period(period, periods));
    for (const std::string_view figure : {"efficiency", "mean_wait"}) {
      if (total_[figure].is_null() || periods.size() < 2) continue;
      Block bars("bars", fmt::format("{} by {}", label_of(figure), period));
      bars.column(label_of(period), Unit::text).figure_column(figure).with("upright");
      for (const Datum& row : periods) bars.row({row[period], row[figure]});
      page_.add(bars);
    }
  }

  [[nodiscard]] Block charge_by_period(const std::string& period, std::span<const Datum> periods) {
    Block bars("bars", "Charged hours by " + period);
    bars.column(label_of(period), Unit::text)
        .with("upright")
        .with("stacked")
        .with("wide")
        .with("axis", "Charged hours");
    const std::string key(holders_.empty() ? "user" : holders_.front().first);
    std::map<std::string, std::size_t> series;
    const std::span<const Datum> all = holders_.empty() ? std::span<const Datum>() : holders_.front().second;
    for (const Datum& holder : all.first(all.size() > most_series ? most_series - 1 : all.size())) {
      series.emplace(name_in(holder, key), series.size());
      bars.column(name_in(holder, key), Unit::hours);
    }
    const bool has_others = all.size() != series.size() || all.empty();
    if (has_others)
      bars.column(all.empty() ? "All" : fmt::format("{} others", all.size() - series.size()), Unit::hours, "reference");
    std::map<std::string, std::vector<double>> charged;
    for (const Datum& row : periods) charged[row[period].text()].resize(series.size() + (has_others ? 1 : 0));
    for (const Datum& row : rows_by({period, key})) {
      const auto found = series.find(name_in(row, key));
      charged[row[period].text()][found == series.end() ? series.size() : found->second] +=
          row["charged_seconds"].number();
    }
    for (const Datum& row : periods) {
      std::vector<Datum> cells{row[period]};
      for (const double seconds : charged[row[period].text()]) cells.emplace_back(seconds);
      bars.row(std::move(cells));
    }
    return bars;
  }

  void add_holders() {
    page_.section("Who used it");
    for (const auto& [key, rows] : holders_)
      page_.add(records_table(fmt::format("By {}", key), rows, fmt::format("{}{}", key, holder_keys)));
    page_.add(allocations_table(shown(study_.allocations().items())));
  }

  void add_waste() {
    if (total_["efficiency"].is_null()) return;
    page_.section("CPU efficiency and waste");
    for (auto [key, rows] : holders_) {
      sort_by(rows, "wasted_seconds");
      Block bars("bars", fmt::format("Core-hours held, by {}", key));
      bars.column(label_of(key), Unit::text)
          .column("Idle", Unit::hours)
          .column("Used or unknown", Unit::hours, "reference");
      if (rows.size() > most_bars)
        bars.note(fmt::format("The {} with most idle hours, of {}.", most_bars, rows.size()));
      for (const Datum& row : std::span(rows).first(std::min(rows.size(), most_bars))) {
        bars.row({name_in(row, key), row["wasted_seconds"],
                  row["core_seconds"].number() - known_or(row["wasted_seconds"].number(), 0)});
      }
      page_.add(bars.with("stacked").with("axis", "Core-hours"));
    }
    page_.add(records_table("The jobs that left most idle", shown(study_.rows_by({"job"}, "wasted_seconds", 10)),
                            "job user account start cores core_seconds efficiency wasted_seconds"));
  }

  [[nodiscard]] Block statement(const std::string& title, std::span<const Datum> months,
                                std::span<const Datum> years) const {
    Block table("table", title);
    std::vector<std::string_view> keys = split(statement_keys, " ");
    std::erase_if(keys, [&](std::string_view key) { return !(total_[key].number() > 0); });
    table.column("Period", Unit::text).with("wide");
    for (const std::string_view key : keys) table.figure_column(key);
    Datum sums = Datum::list();
    std::size_t lines = 0;
    const auto add_line = [&](const Datum& period, const Datum& figures) {
      std::vector<Datum> cells{period};
      for (const std::string_view key : keys) cells.push_back(figures[key]);
      table.row(std::move(cells));
      ++lines;
    };
    for (Datum year : years) {
      // Each month is rounded to the cent, and they must add up.
      double cost = 0;
      for (const Datum& month : months) {
        if (!month["month"].text().starts_with(year["year"].text())) continue;
        add_line(month["month"], month);
        cost += month["cost"].number();
      }
      sums.push_back(lines);
      add_line(year["year"], year.set("cost", cost));
    }
    return std::move(table.with("sums", sums));
  }

  [[nodiscard]] Datum statements(std::string_view key, std::span<const Datum> holders) {
    if (months_.empty()) return {};
    std::map<std::string, std::vector<Datum>> months;
    std::map<std::string, std::vector<Datum>> years;
    for (Datum& row : rows_by({std::string(key), "month"})) months[name_in(row, key)].push_back(std::move(row));
    for (Datum& row : rows_by({std::string(key), "year"})) years[name_in(row, key)].push_back(std::move(row));
    Picker choice;
    std::size_t lines = 0;
    std::size_t stated = 0;
    for (; stated < holders.size() && lines < most_statement_lines; ++stated) {
      const std::string name = name_in(holders[stated], key);
      constexpr std::size_t lines_of_heading = 6;
      lines += months[name].size() + lines_of_heading;
      const bool names_its_kind = name.starts_with(key);
      choice.add(name, {statement(names_its_kind ? name : fmt::format("{} {}", label_of(key), name), months[name],
                                  years[name])});
    }
    std::string note = total_["cost"].is_null()
                           ? ""
                           : "Each month's cost is rounded, so their sum can differ a little from a total above. ";
    if (stated < holders.size())
      note += fmt::format("Only the {} largest of {} are here; “gridwright usage --by {},month” gives them all.",
                          stated, holders.size(), key);
    return choice.take(label_of(key), note);
  }

  void add_terms() {
    Datum terms = study_.terms();
    page_.section("Terms");
    page_.add(records_table("Window and charging rule", {&terms, 1}, "from to zone charge currency").with("wide"));
    Block notes("table", "Notes");
    notes.column("Note", Unit::text).with("wide");
    // They name files and jobs.
    for (const std::string& notice : options_.is_anonymous ? std::vector<std::string>() : study_.notices())
      notes.row({notice});
    page_.add(notes);
  }

  const UsageStudy& study_;
  const ReportOptions& options_;
  Datum total_;
  Pseudonyms names_;
  std::vector<std::pair<std::string_view, std::vector<Datum>>> holders_;  ///< From the largest down.
  std::vector<Datum> months_;
  Page page_;
};

}  // namespace

std::string usage_report_html(const UsageStudy& study, const ReportOptions& options) {
  return UsagePage(study, options).html();
}

}  // namespace gridwright
