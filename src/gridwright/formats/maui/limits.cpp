#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

constexpr std::array<std::pair<std::string_view, Measure>, 7> measures{{{"JOB", Measure::jobs},
                                                                        {"PROC", Measure::cores},
                                                                        {"NODE", Measure::nodes},
                                                                        {"MEM", Measure::memory},
                                                                        {"PE", Measure::equivalents},
                                                                        {"PS", Measure::core_seconds},
                                                                        {"WC", Measure::wall_seconds}}};

/// Which limit applies to a job: the first of its family in this order.
enum class Precedence : std::uint8_t { exemption, qos_override, named_pair, named, by_default };

struct RankedRule {
  Precedence precedence;
  LimitRule rule;
};

void read_values(const Directive& directive, LimitRule& rule) {
  const std::vector<std::string_view> values = split(directive.value, ",");
  if (values.empty() || values.size() > 2) throw directive.malformed("a limit, or a soft and a hard one");
  const auto value_of = [&](std::string_view text) {
    const double value =
        rule.measure == Measure::wall_seconds ? directive.duration_of(text) : parse_number(text).value_or(-2);
    if (value < -1) throw directive.malformed("a limit, or a soft and a hard one");
    return value > 0 ? value : no_limit;
  };
  rule.soft = value_of(values.front());
  rule.hard = value_of(values.back());
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Reads `[O]MAX[I|J]MEASURE[PERUSER|PERJOB|[USER:name]]`. False if the attribute is no such limit.
bool read_limit(const Directive& directive, Credential kind, RankedRule& ranked) {
  LimitRule& rule = ranked.rule;
  std::string_view name = directive.attribute == "MAX.WCLIMIT" ? "MAXWCPERJOB" : std::string_view(directive.attribute);
  const bool overrides = kind == Credential::qos && take_prefix(name, "O");
  if (!take_prefix(name, "MAX")) return false;
  if (take_prefix(name, "I")) rule.stage = Stage::idle;
  if (!name.starts_with("JOB") && take_prefix(name, "J")) rule.stage = Stage::single;
  const auto* measure = std::ranges::find_if(
      measures, [&](const auto& known) { return name.starts_with(known.first) && !name.starts_with("PER"); });
  if (measure == measures.end()) return false;
  name.remove_prefix(measure->first.size());
  rule.measure = measure->second;
  if (name == "PERJOB") rule.stage = Stage::single;

  rule.counter =
      fmt::format("MAX{}{}", std::array{"", "I", "", "J"}[static_cast<std::size_t>(rule.stage)], measure->first);
  if (directive.index != default_name) rule.pattern[kind] = directive.index;
  rule.per[overrides ? Credential::user : kind] = true;
  ranked.precedence = overrides ? Precedence::qos_override
                                : (directive.index == default_name ? Precedence::by_default : Precedence::named);
  if (take_prefix(name, "[USER") || name == "PERUSER") {
    rule.per[Credential::user] = true;
    if (take_prefix(name, ":")) {
      rule.pattern[Credential::user] = take_until(name, ']');
      ranked.precedence = Precedence::named_pair;
    }
  } else if (!name.empty() && name != "PERJOB") {
    return false;
  }
  read_values(directive, rule);
  return true;
}

/// A family is one counter, kept by the same kinds of credential.
std::string family_of(const LimitRule& rule) {
  std::string family = rule.counter;
  for (const Credential kind : all_credentials) family += rule.per[kind] ? fmt::format(" {}", to_string(kind)) : "";
  return family;
}

bool exempts(std::string_view flag, const LimitRule& rule) {
  const bool is_of_users = rule.per[Credential::user];
  const bool is_of_system = rule.counter.starts_with("SYSTEM");
  if (flag == "IGNALL" || (flag == "IGNUSER" && is_of_users) || (flag == "IGNSYSTEM" && is_of_system)) return true;
  if (is_of_users)
    return flag == fmt::format("IGN{}PERUSER", rule.counter == "MAXIJOB" ? "JOBQUEUED" : rule.counter.substr(3));
  return is_of_system && flag == (rule.measure == Measure::cores          ? "IGNSYSMAXPROC"
                                  : rule.measure == Measure::wall_seconds ? "IGNSYSMAXTIME"
                                                                          : "IGNSYSMAXPS");
}

void add_exemptions(Directives& directives, std::vector<RankedRule>& rules) {
  const std::size_t limits = rules.size();
  for (const Directive* directive : directives.all("QOSCFG")) {
    if (!is_one_of(directive->attribute, "QFLAGS FLAGS")) continue;
    for (const std::string& flag : directive->list()) {
      for (std::size_t i = 0; i < limits; ++i) {
        if (!exempts(to_upper(flag), rules[i].rule)) continue;
        LimitRule free = rules[i].rule;
        free.pattern = pattern_of(Credential::qos, directive->index);
        free.soft = free.hard = no_limit;
        rules.push_back({Precedence::exemption, std::move(free)});
      }
    }
  }
}

}  // namespace

bool is_exemption(std::string_view flag) {
  return is_one_of(
      flag,
      "IGNALL IGNUSER IGNSYSTEM IGNJOBPERUSER IGNPROCPERUSER IGNNODEPERUSER IGNPSPERUSER IGNJOBQUEUEDPERUSER "
      "IGNSYSMAXPROC IGNSYSMAXTIME IGNSYSMAXPS");
}

void read_limits(Directives& directives, Cluster& cluster) {
  std::vector<RankedRule> rules;
  for (const Credential kind : all_credentials) {
    for (Directive* directive : directives.all(credential_directives[kind])) {
      if (RankedRule ranked{}; directive->effect == Effect::unknown && read_limit(*directive, kind, ranked)) {
        rules.push_back(std::move(ranked));
        directive->judge(Effect::modelled);
      }
    }
  }
  for (const auto& [name, measure] :
       {std::pair("SYSTEMMAXJOBWALLTIME", Measure::wall_seconds), std::pair("SYSTEMMAXPROCPERJOB", Measure::cores),
        std::pair("SYSTEMMAXPROCSECONDPERJOB", Measure::core_seconds)}) {
    if (const Directive* directive = directives.take(name)) {
      read_values(
          *directive,
          rules.emplace_back(Precedence::named, LimitRule{.counter = name, .measure = measure, .stage = Stage::single})
              .rule);
    }
  }
  add_exemptions(directives, rules);

  // Of two equal ones, the later counts.
  std::ranges::reverse(rules);
  std::ranges::stable_sort(rules, {}, &RankedRule::precedence);
  for (RankedRule& ranked : rules) {
    ranked.rule.family = family_of(ranked.rule);
    cluster.limits.push_back(std::move(ranked.rule));
  }
}

}  // namespace gridwright::maui
