#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

/// Reads a choice whose last option stands for the values that are real but not modelled.
template <class Enum>
void read_choice(Directive* directive, std::initializer_list<std::string_view> choices, Enum& into) {
  if (directive == nullptr) return;
  const std::size_t choice = directive->choice(choices);
  if (choice + 1 < choices.size()) {
    into = static_cast<Enum>(choice);
  } else {
    std::string_view usual = choices.begin()[static_cast<std::size_t>(into)];
    directive->judge(Effect::not_modelled, fmt::format("{} is simulated in its place", take_until(usual, ' ')));
  }
}

void read_mode(Directives& directives, Rules& rules) {
  std::vector<Directive*> modes;
  for (Directive* directive : directives.all("SCHEDCFG")) {
    if (directive->attribute == "MODE") modes.push_back(directive);
  }
  if (Directive* mode = directives.take("SERVERMODE")) modes.push_back(mode);
  for (Directive* mode : modes) {
    rules.begins_late = mode->choice({"NORMAL TEST MONITOR INTERACTIVE SLAVE SINGLESTEP PROFILE", "SIMULATION"}) == 1;
    mode->judge(Effect::modelled, rules.begins_late ? "the first iteration is one interval after the first job" : "");
  }
  if (const Directive* poll = directives.take("RMPOLLINTERVAL")) {
    // Moab may give a least and a most; it waits for the most unless something happens.
    const std::vector<std::string_view> bounds = split(poll->value, ",");
    rules.poll_interval = poll->duration_of(bounds.empty() ? "" : bounds.front());
    if (rules.poll_interval < 1 || rules.poll_interval > 30 * day)
      throw poll->malformed("between a second and 30 days");
  }
}

void read_buckets(Directives& directives, Rules& rules) {
  std::map<std::string, ReservationBucket> buckets;
  const auto bucket_of = [&](Directive& directive) -> ReservationBucket& {
    directive.judge(Effect::modelled);
    return buckets[directive.index.empty() ? "0" : directive.index];
  };
  for (Directive* depth : directives.all("RESERVATIONDEPTH")) bucket_of(*depth).depth = depth->count();
  for (Directive* list : directives.all("RESERVATIONQOSLIST"))
    bucket_of(*list).qos = list->value == "ALL" ? std::vector<std::string>() : list->list();
  buckets.try_emplace("0");
  rules.buckets.clear();
  for (const auto& [index, bucket] : buckets) rules.buckets.push_back(bucket);
}

void read_fair_share(Directives& directives, Rules& rules) {
  if (Directive* policy = directives.take("FSPOLICY")) {
    std::string_view name = policy->value;
    rules.share_is_relative = name.ends_with('%');
    if (rules.share_is_relative) name.remove_suffix(1);
    constexpr std::array<std::string_view, 4> names{"NONE", "DEDICATEDPS", "DEDICATEDPES", "UTILIZEDPS"};
    const auto* found = std::ranges::find(names, to_upper(name));
    if (found != names.end()) {
      rules.usage = static_cast<Usage>(found - names.begin());
    } else if (policy->is_override) {
      throw InputError(policy->place, "FSPOLICY has no value {}; {}", quote(name), suggest(name, names));
    } else if (!is_one_of(name, "[NONE] OFF")) {
      policy->remark = "Maui does not know this name, and silently leaves fair share off";
    }
  }
  if (const Directive* depth = directives.take("FSDEPTH"))
    rules.windows.depth = std::clamp(depth->count(), 1, depth->is_moab ? 32 : 24);
  if (const Directive* decay = directives.take("FSDECAY")) rules.windows.decay = decay->number(0, 1);
  if (const Directive* interval = directives.take("FSINTERVAL")) {
    rules.windows.length = interval->duration();
    if (rules.windows.length < 1 || rules.windows.length == forever)
      throw interval->malformed("a finite duration of at least a second");
  }
}

void read_weight(Directives& directives, const std::string& name, std::string_view aliases, Weight& weight) {
  const auto names = [&](std::string_view ending) {
    std::string all = name + std::string(ending);
    for (const std::string_view alias : split(aliases, " "))
      all += alias.ends_with(ending) ? " " + std::string(alias) : "";
    return all;
  };
  if (const Directive* directive = directives.take(names("WEIGHT"))) weight.weight = directive->number();
  if (const Directive* directive = directives.take(names("CAP")))
    weight.cap = directive->number() != 0 ? directive->number() : forever;
}

}  // namespace

void read_scheduling(Directives& directives, Rules& rules) {
  read_mode(directives, rules);
  read_choice(directives.take("BACKFILLPOLICY BACKFILLTYPE"),
              {"FIRSTFIT ON", "NONE OFF", "BESTFIT", "GREEDY", "PREEMPT", "BESTTIMEFIT LAZY OPTIMISTIC"},
              rules.backfill);
  rules.is_moab = std::ranges::any_of(directives.list(), &Directive::is_moab);
  read_choice(directives.take("BACKFILLMETRIC"), {"PROCS", "NODES", "SECONDS", "PROCSECONDS", "PE PES"},
              rules.backfill_metric);
  read_choice(directives.take("RESERVATIONPOLICY"), {"CURRENTHIGHEST DEFAULT", "HIGHEST", "NEVER", "OPTIMAL"},
              rules.reserving);
  read_choice(directives.take("PREEMPTPOLICY PREEMPTIONPOLICY"),
              {"REQUEUE", "SUSPEND", "CHECKPOINT", "CANCEL", "OVERCOMMIT"}, rules.preemption);
  read_choice(directives.take("NODEALLOCATIONPOLICY"),
              {"LASTAVAILABLE", "FIRSTAVAILABLE", "MINRESOURCE", "CPULOAD", "PRIORITY MACHINEPRIO", "FASTEST",
               "MAXBALANCE", "CONTIGUOUS", "DATA", "LOCAL MINLOCAL MINGLOBAL FIRSTSET PLUGIN"},
              rules.allocation);
  if (const Directive* search = directives.take("NODESEARCH"))
    rules.resumes_search = search->choice({"RESTART", "RESUME"}) == 1;
  if (const Directive* depth = directives.take("BACKFILLDEPTH")) rules.backfill_depth = depth->count();
  if (const Directive* most = directives.take("BACKFILLMAXSCHEDULES"))
    rules.most_schedules = std::max(most->count(1e7), 1);
  if (const Directive* time = directives.take("DEFERTIME")) rules.defer_time = std::min(time->duration(), longest_time);
  if (const Directive* count = directives.take("DEFERCOUNT")) rules.defer_count = count->count();
  if (const Directive* groups = directives.take("ENABLEMULTIREQJOBS")) rules.allows_groups = groups->flag();
  if (const Directive* overrun = directives.take("JOBMAXOVERRUN")) {
    const std::vector<std::string_view> soft_and_hard = split(overrun->value, ",");
    rules.overrun =
        overrun->value == "-1" ? forever : overrun->duration_of(soft_and_hard.empty() ? "" : soft_and_hard.back());
  }
  read_buckets(directives, rules);
}

void read_priority(Directives& directives, Rules& rules) {
  const std::map<std::string_view, std::string_view> aliases{{"SERVICE", "SERVICEWCAP SERVWEIGHT SERVCAP"},
                                                             {"TARGET", "TARGWEIGHT SERVICETARGETWEIGHT"},
                                                             {"RES", "RESOURCEWEIGHT"},
                                                             {"CRED", "DIRECTSPECWEIGHT"},
                                                             {"FSUSER", "UFSWEIGHT"},
                                                             {"FSGROUP", "GFSWEIGHT"},
                                                             {"FSACCOUNT", "AFSWEIGHT"},
                                                             {"TARGETXFACTOR", "XFACTORTARGETWEIGHT"},
                                                             {"TARGETQUEUETIME", "QUEUETIMETARGETWEIGHT"}};
  const auto read = [&](std::string_view name, Weight& weight) {
    read_weight(directives, std::string(name), aliases.contains(name) ? aliases.at(name) : "", weight);
  };
  for (std::size_t i = 0; i < component_names.size(); ++i) read(component_names[i], rules.components[i]);
  for (std::size_t i = 0; i < terms.size(); ++i) read(terms[i].name, rules.weights[i]);
  if (rules[Term::swap].weight != 0)
    directives.take("SWAPWEIGHT")->judge(Effect::not_modelled, "the swap that a job asks for counts as 0");

  if (const Directive* least = directives.take("XFMINWCLIMIT"))
    rules.least_xfactor_limit = std::min(least->duration(), longest_time);
  if (const Directive* allows = directives.take("ENABLENEGJOBPRIORITY"))
    rules.allows_negative_priority = allows->flag();
  if (const Directive* blocks = directives.take("REJECTNEGPRIOJOBS")) rules.blocks_negative_priority = blocks->flag();
  if (const Directive* accrual = directives.take("JOBPRIOACCRUALPOLICY")) {
    rules.always_accrues = accrual->choice({"QUEUEPOLICY FULLPOLICY RESET", "ALWAYS ACCRUE"}) == 1;
  }
  read_fair_share(directives, rules);
}

}  // namespace gridwright::maui
