#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

std::optional<Credential> kind_of(const Directive& directive) {
  const auto* kind =
      std::ranges::find(all_credentials, directive.name, [](Credential each) { return credential_directives[each]; });
  return kind == all_credentials.end() ? std::nullopt : std::optional(*kind);
}

/// Why a term adds nothing to any priority; empty if it may.
std::string why_idle(const Rules& rules, std::size_t term, bool is_its_weight) {
  const auto component = static_cast<std::size_t>(terms[term].component);
  if (rules.components[component].weight == 0) return fmt::format("{}WEIGHT is 0", component_names[component]);
  if (terms[term].component == Component::fair_share) {
    if (rules.usage == Usage::off) return "fair share is off";
    const auto kind = static_cast<Credential>(term - static_cast<std::size_t>(Term::fs_user));
    if (std::ranges::none_of(rules.credentials[kind], [](const auto& named) { return named.second.share.value > 0; })) {
      return fmt::format("no {} has an FSTARGET", credential_directives[kind]);
    }
  }
  return rules.weights[term].weight == 0 && !is_its_weight ? fmt::format("{}WEIGHT is 0", terms[term].name) : "";
}

/// Why a modelled directive changes nothing; empty if it may.
std::string why_idle(const Directive& directive, const Rules& rules) {
  const std::string& name = directive.name;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::string stem(terms[term].name);
    if (name == stem + "WEIGHT" || name == stem + "CAP") return why_idle(rules, term, name.ends_with("WEIGHT"));
  }
  if (const auto kind = kind_of(directive)) {
    const auto term = static_cast<std::size_t>(*kind);
    const bool blocks = directive.value.ends_with('^') || directive.value.ends_with('%');
    if (directive.attribute == "PRIORITY") return why_idle(rules, term, false);
    if (directive.attribute == "FSTARGET" && !(blocks && rules.usage != Usage::off)) {
      return why_idle(rules, term + static_cast<std::size_t>(Term::fs_user), false);
    }
  }
  if (is_one_of(name, "FSDEPTH FSDECAY FSINTERVAL FSWEIGHT FSCAP") && rules.usage == Usage::off)
    return "fair share is off";
  if (name == "BACKFILLMETRIC" && rules.backfill != Backfill::best_fit && rules.backfill != Backfill::greedy)
    return "only BESTFIT and GREEDY use it";
  if (name == "BACKFILLMAXSCHEDULES" && rules.backfill != Backfill::greedy) return "only GREEDY uses it";
  if (is_one_of(name, "BACKFILLDEPTH RESERVATIONDEPTH") && rules.backfill == Backfill::none)
    return "BACKFILLPOLICY is NONE";
  if (name == "RESERVATIONDEPTH" && rules.reserving == Reserving::never) return "RESERVATIONPOLICY is NEVER";
  if (name == "NODECFG" && directive.attribute.starts_with("PRIORITY") && rules.allocation != Allocation::priority)
    return "NODEALLOCATIONPOLICY is not PRIORITY";
  return {};
}

std::string trap_in(const Directive& directive, const Rules& rules, const Cluster& cluster) {
  const std::string setting = printable(directive.key() + " " + directive.value);
  if (directive.name == "FSPOLICY" && !directive.remark.empty() && directive.effect == Effect::modelled) {
    return fmt::format("{}: {}; DEDICATEDPS turns it on", setting, directive.remark);
  }
  if (directive.name == "RESDEPTH") return fmt::format("{}: {}", setting, directive.remark);
  if (directive.effect != Effect::modelled) return {};
  const bool is_time = is_one_of(directive.name, "RMPOLLINTERVAL DEFERTIME FSINTERVAL JOBMAXOVERRUN XFMINWCLIMIT");
  if (is_time && !directive.is_moab && std::ranges::count(directive.value, ':') == 1 &&
      directive.value.find(',') == std::string::npos) {
    return fmt::format("{}: Maui reads two fields as hours and minutes, so this is {}", setting,
                       format_duration(directive.duration()));
  }
  const auto is_large = [](const Node& node) { return node.size.memory > 4096; };
  if (directive.name == "NODEALLOCATIONPOLICY" && rules.allocation == Allocation::least_resources &&
      !cluster.nodes.empty() && !cluster.counts_cores_only && std::ranges::all_of(cluster.nodes, is_large)) {
    return setting + ": it tells nodes apart only up to 4 GB, so here it takes them from the end of the list";
  }
  const auto kind = kind_of(directive);
  if (kind && directive.attribute == "PLIST" && !cluster.islands.empty() && !cluster.island_access.everyone &&
      directive.value.find_first_of("&^") == std::string::npos) {
    return setting + ": it only adds to the system's list, which has every partition; end it with & to confine jobs";
  }
  if (kind && directive.attribute == "PRIORITY" &&
      rules[Component::credential].of(rules[static_cast<Term>(*kind)].of(directive.number())) >= 1e9) {
    return setting + ": with its weights this reaches Maui's ceiling of 1e9, where jobs go in order of arrival";
  }
  return {};
}

}  // namespace

std::vector<std::string> find_traps(Directives& directives, const Rules& rules, const Cluster& cluster) {
  std::vector<std::string> traps;
  Names reasons;
  for (Directive& directive : directives.list()) {
    if (const std::string trap = trap_in(directive, rules, cluster); !trap.empty())
      traps.push_back(directive.place.locate(trap));
    if (directive.effect != Effect::modelled) continue;
    const std::string reason = why_idle(directive, rules);
    // Setting a weight to 0 may be what makes the rest idle, which is an effect.
    if (reason.empty() || (directive.is_override && parse_number(directive.value) == 0.0)) continue;
    directive.judge(Effect::irrelevant, reason);
    if (const std::size_t known = reasons.size();
        parse_number(directive.value) != 0.0 && reasons.intern(reason) == known) {
      traps.push_back(
          directive.place.locate(fmt::format("{} has no effect, as {}", printable(directive.key()), reason)));
    }
  }
  return traps;
}

}  // namespace gridwright::maui
