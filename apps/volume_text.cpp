#include "volume_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

#include "placement_text.hpp"

namespace gridwright::cli {
namespace {

constexpr std::size_t most_rows = 32;

std::string percent(const Datum& share) { return share.is_null() ? "-" : fmt::format("{:.1f}%", 100 * share.number()); }

/// A mean of counts has a decimal.
std::string amount(const Datum& value) {
  return value.is_null() ? "-" : format_number(value.number(), value.number() == std::floor(value.number()) ? 0 : 1);
}

std::string counted(const Datum& count, std::string_view noun) {
  return format_count(static_cast<std::size_t>(count.number()), noun);
}

std::string filters_text(const Datum& counts) {
  std::vector<std::string> parts;
  for (const std::string& filter : counts.keys()) {
    if (counts[filter].number() > 0) parts.push_back(amount(counts[filter]) + " by " + filter);
  }
  return join(parts, ", ");
}

/// The first rows, after an empty line; nothing if there are none.
template <class Cells>
std::string rows_text(const std::vector<Datum>& rows, std::vector<std::string> heading, std::size_t labels,
                      std::string_view format, Cells cells_of) {
  if (rows.empty()) return "";
  TextTable table(labels);
  table.add(std::move(heading));
  for (std::size_t i = 0; i < std::min(rows.size(), most_rows); ++i) table.add(cells_of(rows[i]));
  const std::string rest = fmt::format("and {} more, which --format {} lists\n",
                                       format_number(static_cast<double>(rows.size()) - most_rows), format);
  return '\n' + table.to_string() + (rows.size() > most_rows ? rest : "");
}

std::string pools_text(const std::vector<Datum>& pools) {
  std::vector<std::string> heading{"pool", "volumes", "GiB", "fill"};
  std::vector<std::string> asked;
  for (const char* key : {"iops", "throughput"}) {
    if (std::ranges::none_of(pools, [&](const Datum& pool) { return pool[key].number() > 0; })) continue;
    heading.emplace_back(asked.emplace_back(key) == "iops" ? "IOPS" : key);
  }
  const auto share = [](const Datum& used, const Datum& capacity) {
    return amount(used) + (capacity.is_null() ? "" : " of " + amount(capacity));
  };
  return rows_text(pools, heading, 1, "json", [&](const Datum& pool) {
    std::vector<std::string> row{pool["name"].text(), amount(pool["count"]),
                                 share(pool["used_gb"], pool["capacity_gb"]), percent(pool["fill"])};
    for (const std::string& key : asked) row.push_back(share(pool[key], pool["max_" + key]));
    return row;
  });
}

std::string methods_text(const Datum& result) {
  if (result["methods"].is_null()) return "";
  const bool moves = !result["moved"].is_null();
  TextTable table;
  table.add({"method", "pools in use", "bound", "mean fill", moves ? "migrations" : "rejected", "violated"});
  for (const Datum& row : result["methods"].items()) {
    table.add({row["method"].text(), amount(row["pools_in_use"]), amount(row["bound"]), percent(row["mean_fill"]),
               amount(row[moves ? "moved" : "rejected"]), amount(row["violated"])});
  }
  return table.to_string() + '\n';
}

std::string violations_text(const Datum& result) {
  constexpr std::size_t most_named = 5;
  const std::vector<Datum>& violations = result["violations"].items();
  if (violations.empty()) return "none";
  std::string text = counted(result["violated"], "volume") + " short of IOPS or throughput:";
  for (std::size_t i = 0; i < std::min(violations.size(), most_named); ++i) {
    text += " " + result["names"].items()[static_cast<std::size_t>(violations[i].number())].text();
  }
  return violations.size() > most_named ? text + " ..." : text;
}

std::string plan_text(const Datum& result) {
  if (result["migrations"].items().empty()) return "no pool can be emptied by this method";
  return fmt::format("{} of {} GiB in all, to empty {}", counted(result["moved"], "migration"),
                     amount(result["moved_gb"]), format_count(result["emptied"].items().size(), "pool"));
}

/// A row for each sample, and a column for each scheduler.
std::string curve_text(const Datum& summary) {
  const std::vector<std::string>& names = summary["schedulers"].keys();
  const std::vector<Datum>& points = summary["curve"].items();
  const std::size_t samples = points.size() / names.size();
  TextTable table(0);
  std::vector<std::string> heading{"requests"};
  append_all(heading, names);
  table.add(heading);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    std::vector<std::string> row{amount(points[sample]["requests"])};
    for (std::size_t i = sample; i < points.size(); i += samples) {
      row.push_back(fmt::format("{} {:>6}", percent(points[i]["share_in_use"]), percent(points[i]["mean_fill"])));
    }
    table.add(std::move(row));
  }
  return "Share of the pools in use, and their mean fill\n" + table.to_string();
}

}  // namespace

std::string volumes_text(const Datum& result) {
  const std::vector<Datum>& pools = result["pools"].items();
  TextTable figures(2);
  figures.add({"Problem", fmt::format("{} on {}", format_count(result["assignment"].items().size(), "volume"),
                                      format_count(pools.size(), "pool"))});
  if (result["moved"].is_null()) {
    figures.add({"Placed", amount(result["placed"])});
    figures.add({"Rejected", result["rejected"].number() == 0 ? "none" : filters_text(result["rejected_by"])});
  } else {
    figures.add({"Plan", plan_text(result)});
  }
  figures.add({"Violated", violations_text(result)});
  figures.add({"Pools in use", amount(result["pools_in_use"])});
  figures.add({"Mean fill", percent(result["mean_fill"])});
  figures.add({"Lower bound", bound_text(result)});
  figures.add({"Method", effort_text(result)});
  const auto rejection = [](const Datum& row) {
    return std::vector{row["id"].text(), row["filter"].text(), row["reason"].text()};
  };
  const auto migration = [](const Datum& row) {
    return std::vector{amount(row["step"]), row["id"].text(), row["from"].text(), row["to"].text(),
                       amount(row["size_gb"])};
  };
  return methods_text(result) + figures.to_string() + pools_text(pools) +
         rows_text(result["rejections"].items(), {"rejected", "by", "because"}, 3, "csv", rejection) +
         rows_text(result["migrations"].items(), {"step", "volume", "from", "to", "GiB"}, 4, "csv", migration) +
         (result["moved"].is_null() ? "\n--format csv gives each volume's pool.\n" : "");
}

std::string volume_simulation_text(const Datum& summary) {
  const bool is_mean = summary["runs"].number() > 1;
  TextTable table;
  TextTable remarks(2);
  table.add({"scheduler", "pools in use", "over time", "mean fill", "rejected", "violated", "mean delay"});
  for (const std::string& name : summary["schedulers"].keys()) {
    const Datum& figures = summary["schedulers"][name];
    table.add({name, amount(figures["pools_in_use"]), amount(figures["mean_pools_in_use"]),
               percent(figures["mean_fill"]), amount(figures["rejected"]), amount(figures["violated"]),
               format_duration(figures["mean_delay"].number())});
    if (figures["rejected"].number() > 0)
      remarks.add({"Rejected:", name + ", " + filters_text(figures["rejected_by"])});
    if (figures["cinder_would_fail"].number() > 0) {
      remarks.add({"Unlike Cinder:", fmt::format("{} placed {} where Cinder fails to weigh pools of unknown capacity",
                                                 name, amount(figures["cinder_would_fail"]))});
    }
  }
  if (!summary["audit"].is_null()) remarks.add({"Audit:", summary["audit"].text()});
  const std::string below = remarks.to_string();
  return fmt::format("{} on {}{}\n\n{}\n{}{}{}", counted(summary["requests"], "request"),
                     counted(summary["pools"], "pool"), is_mean ? ", means of " + counted(summary["runs"], "run") : "",
                     table.to_string(), curve_text(summary), below.empty() ? "" : "\n", below);
}

}  // namespace gridwright::cli
