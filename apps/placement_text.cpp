#include "placement_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

namespace gridwright::cli {
namespace {

constexpr std::size_t most_targets_shown = 32;
constexpr std::size_t most_members_shown = 8;

std::size_t whole(const Datum& number) { return static_cast<std::size_t>(number.number()); }

std::string gap_text(const Datum& figures) {
  if (figures["gap"].is_null()) return "";
  if (figures["optimal"].number() != 0) return "optimal";
  return fmt::format("{:.2f}%", std::ceil(1e4 * figures["gap"].number() - 1e-9) / 100);
}

std::string members_text(const Datum& names, const std::vector<std::size_t>& members) {
  constexpr std::size_t widest = 48;
  std::string text;
  for (std::size_t shown = 0; shown < members.size(); ++shown) {
    if (shown == most_members_shown || text.size() > widest)
      return fmt::format("{} and {} more", text, members.size() - shown);
    text += shown == 0 ? "" : " ";
    text += names.is_null() ? std::to_string(members[shown]) : names.items()[members[shown]].text();
  }
  return text;
}

/// The items of each processor, in the order in which they run.
std::vector<std::vector<std::size_t>> members_of(const Datum& result, std::size_t targets) {
  std::vector<std::vector<std::size_t>> members(targets);
  const std::vector<Datum>& assignment = result["assignment"].items();
  for (std::size_t item = 0; item < assignment.size(); ++item) {
    if (!assignment[item].is_null()) members[whole(assignment[item])].push_back(item);
  }
  const std::vector<Datum>& starts = result["start"].items();
  if (starts.empty()) return members;
  for (auto& tasks : members) std::ranges::stable_sort(tasks, {}, [&](std::size_t t) { return starts[t].number(); });
  return members;
}

std::string targets_text(const Datum& result, const std::vector<Datum>& targets) {
  const auto members = members_of(result, targets.size());
  std::vector<std::string> heading{result["target"].text(), result["item"].text() + "s"};
  std::vector<const char*> keys;
  for (const char* key : {"execution", "communication"}) {
    if (std::ranges::none_of(targets, [&](const Datum& target) { return target[key].number() > 0; })) continue;
    keys.push_back(key);
    heading.emplace_back(key);
  }
  for (const Datum& limit : targets.front()["limits"].items()) {
    heading.push_back(limit["name"].text() == "modules" ? "count" : limit["name"].text());
  }
  TextTable table(2);
  table.add(heading);
  bool is_whole = result["start"].is_null();
  std::size_t shown = 0;
  for (std::size_t t = 0; t < targets.size(); ++t) {
    const bool is_hidden = shown == most_targets_shown || (targets.size() > most_targets_shown && members[t].empty());
    is_whole = is_whole && members[t].size() <= (is_hidden ? 0 : most_members_shown);
    if (is_hidden) continue;
    ++shown;
    std::vector<std::string> row{targets[t]["name"].text(), members_text(result["names"], members[t])};
    for (const char* key : keys) row.push_back(format_cost(targets[t][key].number()));
    for (const Datum& limit : targets[t]["limits"].items()) {
      row.push_back(format_cost(limit["used"].number()));
      if (!limit["capacity"].is_null()) row.back() += " of " + format_cost(limit["capacity"].number());
    }
    table.add(std::move(row));
  }
  return table.to_string() + (is_whole ? "" : fmt::format("\n--format csv lists every {}.\n", result["item"].text()));
}

std::string methods_text(const std::vector<Datum>& methods) {
  if (methods.empty()) return "";
  const bool is_timed = !methods.front()["seconds"].is_null();
  TextTable table;
  table.add({"method", "objective", "bound", "gap", "evaluations", is_timed ? "seconds" : ""});
  for (const Datum& row : methods) {
    table.add({row["method"].text(), row["objective"].is_null() ? "none found" : format_cost(row["objective"].number()),
               format_cost(row["bound"].number()), gap_text(row),
               row["evaluations"].number() > 0 ? format_number(row["evaluations"].number()) : "",
               is_timed ? fmt::format("{:.2f}", row["seconds"].number()) : ""});
  }
  return table.to_string() + '\n';
}

}  // namespace

std::string bound_text(const Datum& result) {
  const std::string bound = format_cost(result["bound"].number());
  if (result["optimal"].number() != 0) return bound + ", so this is optimal";
  if (result["gap"].number() == 0) return bound + " for what is placed, but more might fit";
  return bound + ", so at most " + gap_text(result) + " can be saved";
}

std::string effort_text(const Datum& result) {
  std::string text = result["method"].text();
  if (const std::size_t count = whole(result["evaluations"]); count > 0)
    text += ", " + format_count(count, text == "exact" ? "node" : "evaluation");
  if (!result["seconds"].is_null()) text += fmt::format(", {:.2f} s", result["seconds"].number());
  const std::string& stopped = result["stopped"].text();
  if (stopped == "time") text += ", until time ran out";
  if (stopped == "stall") text += ", until it stalled";
  if (stopped == "interrupted") text += ", until interrupted";
  return text;
}

std::string format_cost(double cost) {
  if (cost == std::floor(cost) || cost >= 1e5) return format_number(cost);
  return cost < 1000 ? fmt::format("{:.6g}", cost) : format_number(cost, cost < 1e4 ? 2 : 1);
}

std::string placement_text(const Datum& result) {
  const std::string& minimized = result["minimized"].text();
  const std::vector<Datum>& targets = result[minimized == "bins" ? "bins" : "processors"].items();
  const std::string items = format_count(result["assignment"].items().size(), result["item"].text());
  TextTable figures(2);
  figures.add({"Problem", minimized == "bins" ? items : items + " on " + format_count(targets.size(), "processor")});
  if (result["rejected"].number() > 0) figures.add({"Larger than a bin", format_cost(result["rejected"].number())});
  const std::map<std::string_view, std::string> names{
      {"makespan", "Makespan"}, {"total", "Total cost"}, {"bottleneck", "Busiest processor"}, {"bins", "Bins"}};
  figures.add({names.at(minimized), format_cost(result["objective"].number())});
  figures.add({"Lower bound", bound_text(result)});
  figures.add({"Method", effort_text(result)});
  return methods_text(result["methods"].items()) + figures.to_string() +
         (targets.empty() ? "" : '\n' + targets_text(result, targets));
}

}  // namespace gridwright::cli
