#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/periods.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/figures.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/model/job_filter.hpp>
#include <gridwright/model/window_bound.hpp>
#include <gridwright/study/usage/rates_file.hpp>
#include <gridwright/study/usage/usage_study.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, 4> charge_names{"higher", "allocated", "cpu", "billing"};

/// What a list of single runs says of each.
constexpr std::array<std::string_view, 6> run_details{"user", "account", "queue", "state", "start", "cores"};

Log read_for(const UsageRequest& request) {
  if (request.in_memory) return *request.in_memory;
  ReadOptions options = request.reading;
  const bool may_need_any = !request.filter.empty();
  const bool has_rates = !request.rates_file.empty();
  const auto is_plain = [](const std::string& key) { return key == "user" || find_period(key); };
  const bool is_by_user =
      std::ranges::all_of(request.by, is_plain) && request.only.size() == request.only.count("user");
  options.wanted = {.requests = may_need_any,
                    .allocated_memory = may_need_any || has_rates,
                    .billing = may_need_any || request.charge == ChargeRule::billing,
                    .affiliations = may_need_any || has_rates || !is_by_user || request.is_reported,
                    .name = request.filter.find("name") != std::string::npos,
                    .hosts = request.filter.find("hosts") != std::string::npos};
  return read_logs(request.logs, options);
}

Clock clock_of(const UsageRequest& request, const JobTable& jobs) {
  return {request.reading.zone, request.reading.date_order, jobs.origin};
}

/// Runs `parse`, and gives any InputError the option's name.
template <class Parse>
auto for_option(std::string_view option, Parse parse) {
  try {
    return parse();
  } catch (const InputError& fault) {
    throw InputError("--{}: {}", option, fault.what());
  }
}

std::optional<Rates> rates_for(const UsageRequest& request, Log& log) {
  if (request.rates_file.empty()) return {};
  Rates rates = read_rates(request.rates_file, clock_of(request, log.jobs));
  for (const Rate& rate : rates.rates) {
    note_unknown_names("queue", log.jobs.queue, rate.queues, log.notices);
    note_unknown_names("QoS", log.jobs.qos, rate.qos, log.notices);
    note_unknown_names("cluster", log.jobs.cluster, rate.clusters, log.notices);
  }
  for (const Grant& allocation : rates.allocations) {
    note_unknown_names("account", log.jobs.account, {&allocation.account, 1}, log.notices);
    note_unknown_names("user", log.jobs.user, {&allocation.user, 1}, log.notices);
    note_unknown_names("group", log.jobs.group, {&allocation.group, 1}, log.notices);
  }
  const bool prices_memory =
      std::ranges::any_of(rates.rates, [](const Rate& rate) { return rate.prices[2].value_or(0) > 0; });
  if (prices_memory && log.jobs.allocated_memory.empty() && log.jobs.memory.empty() &&
      log.jobs.memory_per_core.empty()) {
    log.notices.emplace_back("memory has a price, but the log does not say how much any job held");
  }
  return rates;
}

std::function<bool(Row)> selection_for(const UsageRequest& request, Log& log) {
  const JobTable& jobs = log.jobs;
  std::vector<std::pair<const NameColumn*, std::vector<bool>>> allowed;
  for (const auto& [column, names] : request.only) {
    const NameColumn& values = jobs.*std::get<NameColumn JobTable::*>(find_job_column(column)->member);
    if (values.empty() && jobs.size() > 0) throw InputError("--{0}: the log does not name the {0} of any job", column);
    if (names.empty()) throw InputError("--{}: give at least one name", column);
    note_unknown_names(column, values, names, log.notices);
    std::vector<bool>& is_allowed = allowed.emplace_back(&values, values.names().size()).second;
    for (const std::string& name : names) {
      if (const auto id = values.names().find(name)) is_allowed[*id] = true;
    }
  }
  std::optional<JobFilter> filter;
  if (!request.filter.empty()) {
    filter = for_option("filter", [&] { return JobFilter(request.filter, jobs, clock_of(request, jobs)); });
    append_all(log.notices, filter->unknown_names(jobs));
  }
  if (allowed.empty() && !filter) return {};
  return [allowed, filter, &jobs](Row row) {
    const auto allows = [row](const auto& condition) { return condition.second[condition.first->id(row)]; };
    return std::ranges::all_of(allowed, allows) && (!filter || filter->matches(jobs, row));
  };
}

std::function<double(const UsageLine&)> rank_for(const UsageRequest& request, bool has_prices) {
  if (request.sort.empty() && !request.top) return {};
  std::string name = !request.sort.empty() ? to_lower(request.sort) : has_prices ? "cost" : "charged";
  for (const std::string_view unit : {"_seconds", "_hours"}) {
    if (name.ends_with(unit)) name.resize(name.size() - unit.size());
  }
  if (name == "cost") {
    if (!has_prices) throw InputError("--sort: there is no cost without --rates");
    return [](const UsageLine& line) { return static_cast<double>(line.cost); };
  }
  std::vector<std::string_view> names{"cost"};
  for (const UsageFigure& figure : usage_figures()) {
    if (names.emplace_back(figure.key.substr(0, figure.key.find("_seconds"))) != name) continue;
    return [of = figure.of](const UsageLine& line) { return of(line.usage); };
  }
  throw InputError("--sort: unknown figure {}; {}", quote(request.sort), suggest(name, names));
}

void check_charge(ChargeRule charge, const JobTable& jobs) {
  if (jobs.runtime.empty()) return;
  if (charge == ChargeRule::cpu && jobs.cpu_seconds.empty()) {
    throw InputError("--charge cpu: the log has no CPU times; from Slurm, export TotalCPU and leave out -X");
  }
  if (charge == ChargeRule::billing && jobs.billing.empty()) {
    throw InputError("--charge billing: the log has no billing counts; from Slurm, export AllocTRES");
  }
}

UsageQuery query_for(const UsageRequest& request, Log& log, const std::optional<Rates>& rates) {
  check_charge(request.charge, log.jobs);
  UsageQuery query{.zone = request.reading.zone, .charge = request.charge};
  const Clock clock = clock_of(request, log.jobs);
  if (!request.from.empty())
    query.window.from = for_option("from", [&] { return parse_window_bound(request.from, clock); });
  if (!request.to.empty()) query.window.to = for_option("to", [&] { return parse_window_bound(request.to, clock); });
  if (query.window.from >= query.window.to) {
    throw InputError(
        "--to must be after --from; it is the first moment that is left out, so March is --from 2025-03 --to 2025-04");
  }
  for (const std::string& typed : request.by) {
    const std::string key = grouping_key(typed);
    if (!contains(query.keys, key)) query.keys.push_back(key);
  }
  if (query.keys.empty()) query.keys = {"user"};
  query.selects = selection_for(request, log);
  query.rates = rates ? &*rates : nullptr;
  query.rank = rank_for(request, rates && !rates->rates.empty());
  query.top = request.top.value_or(SIZE_MAX);
  return query;
}

bool is_by_job(const UsageQuery& query) { return contains(query.keys, "job"); }

Datum text_or_null(std::string_view text) { return text.empty() ? Datum() : Datum(text); }

}  // namespace

UsageStudy::UsageStudy(const UsageRequest& request)
    : log_(read_for(request)),
      rates_(rates_for(request, log_)),
      query_(query_for(request, log_, rates_)),
      report_(log_.jobs, query_) {}

Datum UsageStudy::overview() const {
  Datum rest = Datum().set("total", total());
  if (Datum sum = others(); !sum.is_null()) rest.set("others", std::move(sum));
  if (Datum list = allocations(); !list.items().empty()) rest.set("allocations", std::move(list));
  return rest.set("overruns", overruns()).merge(terms());
}

Datum UsageStudy::moment(Time time) const {
  if (!log_.jobs.origin || !std::isfinite(time.seconds())) return time.seconds();
  return query_.zone.format(*log_.jobs.origin + time.seconds());
}

double UsageStudy::money(Amount smallest_units) const {
  return static_cast<double>(smallest_units) / std::pow(10, rates_ ? rates_->decimals : 0);
}

Datum UsageStudy::terms() const {
  Datum terms;
  terms.set("zone", query_.zone.name()).set("from", moment(query_.window.from)).set("to", moment(query_.window.to));
  terms.set("charge", charge_names[static_cast<std::size_t>(query_.charge)]);
  if (rates_) terms.set("currency", text_or_null(rates_->currency)).set("decimals", rates_->decimals);
  return terms.set("skipped", log_.skipped.to_datum());
}

std::vector<std::string> UsageStudy::labels() const {
  std::vector<std::string> labels = query_.keys;
  for (const std::string_view detail : run_details) {
    if (is_by_job(query_) && !contains(labels, detail)) labels.emplace_back(detail);
  }
  return labels;
}

Datum UsageStudy::figures(const UsageLine& line, Datum record) const {
  for (const UsageFigure& figure : usage_figures()) record.set(figure.key, figure.of(line.usage));
  if (!rates_ || rates_->rates.empty()) return record;
  return record.set("memory_gib_seconds", to_seconds(line.usage.memory) / mebibyte).set("cost", money(line.cost));
}

std::vector<Datum> UsageStudy::rows_by(std::vector<std::string> keys, const std::string& sort, std::size_t top) const {
  UsageQuery query = query_;
  query.keys = std::move(keys);
  query.rank = rank_for({.sort = sort}, rates_.has_value());
  query.top = top;
  const UsageReport report(log_.jobs, query);
  std::vector<Datum> rows;
  for (const UsageLine& line : report.lines()) rows.push_back(row(query, report, line));
  return rows;
}

Datum UsageStudy::row(const UsageQuery& query, const UsageReport& report, const UsageLine& line) const {
  const JobTable& jobs = log_.jobs;
  Datum row;
  for (std::size_t key = 0; key < query.keys.size(); ++key)
    row.set(query.keys[key], text_or_null(report.label(line, key)));
  if (is_by_job(query)) {
    row.set("user", text_or_null(jobs.user[line.row])).set("account", text_or_null(jobs.account[line.row]));
    row.set("queue", text_or_null(jobs.queue[line.row])).set("state", text_or_null(to_string(jobs.state[line.row])));
    row.set("start", moment(jobs.start[line.row])).set("cores", jobs.cores_held(line.row));
  }
  return figures(line, std::move(row));
}

Datum UsageStudy::others() const {
  const std::optional<UsageLine>& others = report_.others();
  return others ? figures(*others) : Datum();
}

Datum UsageStudy::allocations() const {
  Datum list = Datum::list();
  if (!rates_) return list;
  const std::vector<Amount> used = allocations_used(log_.jobs, *rates_, query_.charge, query_.window.to);
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Grant& allocation = rates_->allocations[i];
    const auto in_unit = [&](Amount amount) { return allocation.is_money ? money(amount) : to_seconds(amount) / hour; };
    Datum entry;
    entry.set("account", text_or_null(allocation.account)).set("user", text_or_null(allocation.user));
    entry.set("group", text_or_null(allocation.group));
    entry.set("from", moment(allocation.window.from)).set("to", moment(allocation.window.to));
    entry.set("unit", allocation.is_money ? "money" : "core_hours").set("granted", in_unit(allocation.granted));
    list.push_back(entry.set("used", in_unit(used[i])).set("left", in_unit(allocation.granted - used[i])));
  }
  return list;
}

Datum UsageStudy::overruns() const {
  Datum list = Datum::list();
  for (const UsageLine& run : report_.overruns()) {
    Datum entry;
    entry.set("job", text_or_null(log_.jobs.id[run.row])).set("user", text_or_null(log_.jobs.user[run.row]));
    list.push_back(entry.set("core_seconds", to_seconds(run.usage.core)).set("cpu_seconds", to_seconds(run.usage.cpu)));
  }
  return list;
}

std::optional<std::string> UsageStudy::coverage_notice() const {
  const JobTable& jobs = log_.jobs;
  Time first_start = Time::never();
  Time first_end = Time::never();
  Time last_end = Time::dawn();
  for (Row row = 0; row < std::min(jobs.start.size(), jobs.end.size()); ++row) {
    if (!is_known(jobs.end[row] - jobs.start[row])) continue;
    first_start = std::min(first_start, jobs.start[row]);
    first_end = std::min(first_end, jobs.end[row]);
    last_end = std::max(last_end, jobs.end[row]);
  }
  if (first_start > last_end) return {};
  const auto when = [this](Time time) { return figure_text("", moment(time)); };
  if (report_.total().usage.jobs == 0 && (query_.window.from >= last_end || query_.window.to <= first_start))
    return fmt::format("nothing ran in that window; the runs are from {} to {}", when(first_start), when(last_end));
  // A log holds the runs that ended in its period, and the long ones among them reach back before it.
  const Seconds usual_gap = (last_end - first_end) / static_cast<double>(jobs.size());
  const Seconds silence = first_end - std::max(first_start, query_.window.from);
  if (!jobs.origin || silence <= std::max(day, 10 * usual_gap)) return {};
  return fmt::format("no run ended before {}, so the logs may lack earlier ones; --from leaves that time out",
                     when(first_end));
}

std::vector<std::string> UsageStudy::notices() const {
  std::vector<std::string> notices = log_.notices;
  if (std::optional<std::string> coverage = coverage_notice()) notices.push_back(std::move(*coverage));
  const auto add = [&](std::size_t count, std::string_view noun, std::string_view remark) {
    if (count > 0) notices.push_back(fmt::format("{}: {}", format_count(count, noun), remark));
  };
  const Usage& total = report_.total().usage;
  add(log_.skipped["damaged"], "damaged record", "left out");
  add(log_.skipped["duplicate"], "duplicate record", "each run counts once");
  add(log_.skipped["no_size"], "record", "no cores are given, so left out");
  add(log_.skipped["no_submit_time"], "record", "no submit time is given, so left out");
  add(log_.skipped["never_ran"], "record", "neither cores nor a run time are given, so left out");
  add(log_.skipped["partial_execution"], "record", "part of a checkpointed job, so left out");
  add(total.running, "run", "still going, and counted up to the time of the log");
  add(report_.waiting(), "job", "still waiting, and not counted");
  add(log_.jobs.start.empty() ? total.started : 0, "job", "no start is given, so each counts from its submission");
  add(log_.jobs.start.empty() ? total.jobs - total.started : 0, "job", "no run time, so nothing is charged");
  if (!log_.jobs.cpu_seconds.empty()) {
    add(total.started - total.with_cpu_time, "run",
        query_.charge == ChargeRule::cpu ? "CPU time unknown, so charged for the cores held"
                                         : "CPU time unknown, so not part of the efficiency");
  }
  std::vector<std::string> worst;
  const Datum runs = overruns();
  for (const Datum& run : runs.items()) {
    worst.push_back(fmt::format("{} of {} used {} for {} held", run["job"].text(), run["user"].text(),
                                format_duration(run["cpu_seconds"].number()),
                                format_duration(run["core_seconds"].number())));
  }
  add(total.over_allocation, "run", "CPU time far above the allocation; job " + join(worst, ", job "));
  return notices;
}

}  // namespace gridwright
