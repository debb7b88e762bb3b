#include "usage_text.hpp"

#include <algorithm>
#include <array>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

namespace gridwright::cli {
namespace {

enum class Shown : std::uint8_t { always, if_any, for_groups, for_jobs, if_sorted };

struct Figure {
  std::string_view key;
  std::string_view heading;
  Shown shown = Shown::always;
};

constexpr auto figures = std::to_array<Figure>({
    {"jobs", "jobs", Shown::for_groups},
    {"started", "started", Shown::if_sorted},
    {"running", "running", Shown::if_sorted},
    {"wall_seconds", "wall h"},
    {"core_seconds", "core h"},
    {"cpu_seconds", "CPU h"},
    {"gpu_seconds", "GPU h", Shown::if_any},
    {"memory_gib_seconds", "GiB h", Shown::if_any},
    {"charged_seconds", "charged h"},
    {"excess_seconds", "excess h", Shown::if_any},
    {"wasted_seconds", "wasted h", Shown::for_jobs},
    {"efficiency", "efficiency"},
    {"mean_wait", "mean wait"},
    {"limit_accuracy", "limit used", Shown::if_any},
    {"over_allocation", "over allocation", Shown::if_sorted},
    {"cost", "cost"},
});

std::vector<Figure> shown_figures(const Datum& total, bool is_by_job, std::string_view sorted_by) {
  std::vector<Figure> shown;
  for (const Figure& figure : figures) {
    if (!contains(total.keys(), figure.key)) continue;
    const bool is_sorted = !sorted_by.empty() && figure.key.starts_with(sorted_by.substr(0, sorted_by.find('_')));
    const bool is_due =
        figure.shown == Shown::always || figure.shown == (is_by_job ? Shown::for_jobs : Shown::for_groups);
    if (is_sorted || is_due || (figure.shown == Shown::if_any && total[figure.key].number() > 0))
      shown.push_back(figure);
  }
  return shown;
}

std::string money_text(double amount, const Datum& terms) {
  return format_number(amount, static_cast<int>(terms["decimals"].number()));
}

std::string cell_text(std::string_view key, const Datum& row, const Datum& terms) {
  const double number = row[key].number();
  if (row[key].is_null())
    return row["cpu_seconds"].is_null() && is_one_of(key, "cpu_seconds efficiency") ? "unknown" : "-";
  if (key == "cost") return money_text(number, terms);
  if (key == "mean_wait") return format_duration(number);
  if (key == "efficiency" || key == "limit_accuracy") return format_number(100 * number) + "%";
  return key.ends_with("_seconds") ? format_number(number / hour, 2) : format_number(number);
}

std::string label_text(const Datum& label) {
  return label.is_null() ? "-" : label.kind() == Datum::Kind::number ? format_number(label.number()) : label.text();
}

std::string title(const Datum& terms) {
  std::string text = "Usage";
  for (const std::string_view bound : {"from", "to"}) {
    if (!terms[bound].is_null()) text += fmt::format(" {} {}", bound, label_text(terms[bound]));
  }
  const std::string& charge = terms["charge"].text();
  const std::string_view rule = charge == "higher"      ? "cores held, or CPU time where higher"
                                : charge == "allocated" ? "cores held"
                                : charge == "cpu"       ? "CPU time"
                                                        : "Slurm's billing count";
  text += fmt::format(" ({}), charged by {}", terms["zone"].text(), rule);
  if (!terms["currency"].is_null()) text += ", in " + terms["currency"].text();
  return printable(text) + "\n\n";
}

}  // namespace

std::string usage_text(const UsageStudy& study, std::string_view sorted_by) {
  const Datum terms = study.terms();
  const Datum total = study.total();
  const std::vector<std::string> labels = study.labels();
  const std::vector<Figure> shown = shown_figures(total, contains(labels, "job"), sorted_by);
  TextTable table(labels.size());
  std::vector<std::string> heading = labels;
  for (const Figure& figure : shown) heading.emplace_back(figure.heading);
  table.add(std::move(heading));

  const auto add = [&](std::vector<std::string> cells, const Datum& row) {
    cells.resize(labels.size());
    for (const Figure& figure : shown) {
      cells.push_back(cell_text(figure.key, row, terms));
    }
    table.add(std::move(cells));
  };
  for (std::size_t position = 0; position < study.size(); ++position) {
    const Datum row = study.row(position);
    std::vector<std::string> cells(labels.size());
    std::ranges::transform(labels, cells.begin(), [&](const std::string& label) {
      return row[label].is_null() && label != "start" ? "(none)" : label_text(row[label]);
    });
    add(std::move(cells), row);
  }
  if (const Datum others = study.others(); !others.is_null()) add({"(others)"}, others);
  add({"total"}, total);
  const Datum allocations = study.allocations();
  return title(terms) + table.to_string() +
         (allocations.items().empty() ? "" : "\n" + allocations_text(allocations, terms));
}

std::string allocations_text(const Datum& allocations, const Datum& terms) {
  TextTable table(4);
  table.add({"allocation", "from", "to", "unit", "granted", "used", "left"});
  for (const Datum& allocation : allocations.items()) {
    std::vector<std::string> holders;
    for (const std::string_view key : {"account", "user", "group"}) {
      if (!allocation[key].is_null()) holders.push_back(fmt::format("{} {}", key, allocation[key].text()));
    }
    const bool is_money = allocation["unit"].text() == "money";
    const std::string unit = !is_money ? "core h" : terms["currency"].is_null() ? "money" : terms["currency"].text();
    std::vector<std::string> cells{holders.empty() ? "everyone" : join(holders, ", "), label_text(allocation["from"]),
                                   label_text(allocation["to"]), unit};
    for (const std::string_view key : {"granted", "used", "left"}) {
      cells.push_back(is_money ? money_text(allocation[key].number(), terms)
                               : format_number(allocation[key].number(), 2));
    }
    table.add(std::move(cells));
  }
  return table.to_string();
}

}  // namespace gridwright::cli
