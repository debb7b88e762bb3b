#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

/// Blank-separated names. A `*` at either end stands for any text, and a dot comes before an attribute.
struct Words {
  Effect effect;
  std::string_view names;
  std::string_view remark;
};

/// The first that has a name counts.
constexpr auto vocabulary = std::to_array<Words>({
    {Effect::irrelevant, "RESDEPTH", "it sizes a table; the number of jobs that get a reservation is RESERVATIONDEPTH"},
    {Effect::irrelevant, "ATTRWEIGHT ATTRCAP ATTRATTR* ATTRSTATE*", "Maui reads it, and always counts the value as 0"},
    {Effect::irrelevant, "*.QLIST *.ALIST", "jobs keep the QoS and account that their log gives them"},
    {Effect::irrelevant, "DEFERSTARTCOUNT JOBMAXSTARTTIME RESERVATIONRETRYTIME", "no launch fails in a simulation"},
    {Effect::irrelevant, "SRCFG.DEPTH", "standing reservations are known as far ahead as any job can reach"},
    {Effect::irrelevant, "SIMINITIALQUEUEDEPTH SIMJOBSUBMISSIONPOLICY", "jobs always arrive at their submit times"},
    {Effect::irrelevant,
     "ADMIN* LOG* SERVER* SCHEDCFG.* RMTYPE RMHOST RMSERVER RMPORT RMEPORT RMNMPORT RMNAME RMTIMEOUT RMAUTHTYPE "
     "RMCONFIGFILE RMLOCALDISKFS RMCFG.* CLIENTCFG.* CLIENTTIMEOUT CHECKPOINT* STATDIR TOOLSDIR LOCKFILE MAILPROGRAM "
     "NOTIFICATION* FEEDBACKPROGRAM DISPLAYFLAGS PLOT* TRAP* USESYSLOG USEJOBREGEX JOBPURGETIME NODEPURGETIME "
     "JOBSYNCTIME NODESYNCTIME NODEPOLLFREQUENCY DEFAULTDOMAIN MCSOCKETPROTOCOL MINADMINSTIME AGGREGATENODEACTIONS "
     "EVENTSERVER DIRECTORYSERVER APIFAILURETHRESHHOLD SIMAUTOSHUTDOWN SIMSTOPITERATION SIMEXITITERATION "
     "SIMCHECKPOINTINTERVAL SIMTIMEPOLICY SIMSTARTTIME USEDATABASE RECORDEVENTLIST EVENTFILEFORMAT DISABLEREGEXCACHING "
     "ENABLEPROFILING *.ENABLEPROFILING *.COMMENT *.EMAILADDRESS *.MANAGERS SRCFG.NAME SRCFG.CHARGEACCOUNT "
     "NODECFG.FRAME NODECFG.SLOT NODECFG.RACK NODECFG.NODETYPE NODECFG.CHARGERATE"},
    {Effect::not_modelled, "NODEAVAILABILITYPOLICY NODELOADPOLICY NODEMAXLOAD NODECFG.MAXLOAD",
     "a node is as busy as what its jobs asked for; real load is not simulated"},
    {Effect::not_modelled, "AMCFG.* BANK*", "no job is stopped for lack of funds"},
    {Effect::not_modelled, "USAGEWEIGHT USAGECAP USAGEEXECUTIONTIME* CONSUMED* REMAINING* PERCENT*",
     "victims of preemption are chosen by their priority at start"},
    {Effect::not_modelled, "MAXJOBPER* MAXJOBQUEUEDPER* MAXPROCPER* MAXNODEPER* MAXPEPER* MAXPROCSECONDPER* SMAX*",
     "write it as USERCFG[DEFAULT] MAXJOB=... or the like"},
    {Effect::not_modelled,
     "NODESET* BFCHUNK* BFPRIORITYPOLICY BFVIRTUALWALLTIME* BFMINVIRTUALWALLTIME BACKFILLPROCFACTOR "
     "ALLOCLOCALITYPOLICY "
     "JOBAGGREGATIONTIME JOBPRIOF JOBPRIOEXCEPTIONS JOBSIZEPOLICY MAXJOB MAXSLEEPITERATION NODEALLOCMAXPS "
     "NODECPUOVERCOMMITFACTOR NODEMEMOVERCOMMITFACTOR NODEDOWNSTATEDELAYTIME NODEUNTRACKEDLOADFACTOR "
     "NODEIDLEPOWERTHRESHOLD PARIGNQUEUELIST RESERVATIONTHRESHOLD* RESOURCELIMITPOLICY RESLIMITPOLICY "
     "TASKDISTRIBUTIONPOLICY USECPUTIME USEMACHINESPEED* USELOCALMACHINEPRIORITY USESYSTEMQUEUETIME WCVIOLATIONACTION "
     "ENABLEMULTINODEJOBS DEFAULTCLASSLIST DEFAULTACCOUNT FEATURE* FSTREE* FSSECONDARYGROUPS FSENFORCEMENT "
     "FSCONFIGFILE "
     "FSJPUWEIGHT FSPPUWEIGHT FSPSPUWEIGHT WCACCURACY* DEADLINE* USERPRIO* STARTCOUNT* GUARANTEEDPREEMPTION "
     "QOSFLAGS QOSNAME QOSPRIORITY QOSQTWEIGHT QOSXFWEIGHT QOSTARGET* SIM* PARCFG.* SYSCFG.* JOBCFG.* REMAPCLASS* "
     "*.OVERRUN *.WCOVERRUN *.MINPROC *.MIN.* *.MAX.* *.DEFAULT.* *.FSCAP *.MAXPROCPERNODE* *.MAXGRES* "
     "CLASSCFG.STATE CLASSCFG.HOSTLIST CLASSCFG.NODEACCESSPOLICY CLASSCFG.OC* NODECFG.MAX* NODECFG.GRES NODECFG.OS* "
     "NODECFG.ARCH "
     "NODECFG.POWERPOLICY NODECFG.PROCSPEED SRCFG.OWNER SRCFG.PARTITION SRCFG.PRIORITY SRCFG.TPN SRCFG.JOBATTRLIST "
     "SRCFG.PROCLIMIT SRCFG.TASKLIMIT SRCFG.IDLETIME SRCFG.ROLLBACKOFFSET"},
});

/// The settings that the sections read, apart from weights and caps.
constexpr std::string_view modelled_names =
    "RMPOLLINTERVAL BACKFILLPOLICY BACKFILLMETRIC BACKFILLDEPTH BACKFILLMAXSCHEDULES RESERVATIONPOLICY "
    "RESERVATIONDEPTH "
    "RESERVATIONQOSLIST PREEMPTPOLICY NODEALLOCATIONPOLICY NODESEARCH NODEACCESSPOLICY JOBNODEMATCHPOLICY DEFERTIME "
    "DEFERCOUNT ENABLEMULTIREQJOBS JOBMAXOVERRUN XFMINWCLIMIT ENABLENEGJOBPRIORITY REJECTNEGPRIOJOBS "
    "JOBPRIOACCRUALPOLICY FSPOLICY FSDEPTH FSDECAY FSINTERVAL SYSTEMMAXJOBWALLTIME SYSTEMMAXPROCPERJOB "
    "SYSTEMMAXPROCSECONDPERJOB USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG NODECFG SRCFG";

constexpr std::string_view modelled_attributes =
    "PRIORITY FSTARGET QFLAGS QDEF ADEF PLIST PDEF QTWEIGHT XFWEIGHT XFTARGET QTTARGET MAXJOB MAXPROC MAXNODE MAXMEM "
    "MAXPE MAXPS "
    "MAXWC MAXIJOB MAXIPROC MAXINODE MAXJOBPERUSER MAXPROCPERUSER MAXNODEPERUSER HOSTLIST MAX.WCLIMIT DEFAULT.WCLIMIT "
    "PRIORITYF SPEED FEATURES ACCESS BANDWIDTH PARTITION PERIOD DAYS STARTTIME ENDTIME TASKCOUNT NODEFEATURES "
    "TIMELIMIT "
    "USERLIST GROUPLIST ACCOUNTLIST CLASSLIST QOSLIST";

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.starts_with("*.")) {
    if (name.find('.') == std::string_view::npos) return false;
    take_until(name, '.');
    pattern.remove_prefix(2);
  }
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

const Words* look_up(std::string_view name) {
  const auto* found = std::ranges::find_if(vocabulary, [name](const Words& words) {
    return std::ranges::any_of(split(words.names, " "),
                               [name](std::string_view pattern) { return matches(pattern, name); });
  });
  return found == vocabulary.end() ? nullptr : found;
}

std::vector<std::string> all_modelled_names() {
  const std::vector<std::string_view> plain = split(modelled_names, " ");
  std::vector<std::string> names(plain.begin(), plain.end());
  for (const std::string_view ending : {"WEIGHT", "CAP"}) {
    for (const std::string_view name : component_names) names.push_back(fmt::format("{}{}", name, ending));
    for (const TermInfo& term : terms) names.push_back(fmt::format("{}{}", term.name, ending));
  }
  return names;
}

}  // namespace

bool is_setting_name(std::string_view name) {
  const std::string upper = to_upper(name);
  return contains(all_modelled_names(), upper) || look_up(upper) != nullptr || look_up(upper + ".X") != nullptr;
}

void judge_the_rest(Directives& directives) {
  const std::vector<std::string> names = all_modelled_names();
  for (Directive& directive : directives.list()) {
    if (directive.effect != Effect::unknown) continue;
    const bool is_without_bank = directive.name == "AMCFG" && is_one_of(directive.value, "NONE");
    const bool is_by_request = directive.name == "NODEAVAILABILITYPOLICY" && is_one_of(directive.value, "DEDICATED");
    const Words* words =
        look_up(directive.attribute.empty() ? directive.name : directive.name + "." + directive.attribute);
    if (is_by_request) {
      directive.judge(Effect::modelled);
    } else if (is_without_bank || (words != nullptr && directive.name.ends_with("WEIGHT") && directive.value == "0")) {
      directive.judge(Effect::irrelevant);
    } else if (words != nullptr) {
      directive.judge(words->effect, std::string(words->remark));
    } else if (!directive.attribute.empty() && is_setting_name(directive.name)) {
      directive.remark = suggest(directive.attribute, split(modelled_attributes, " "));
    } else {
      directive.remark = suggest(directive.name, std::vector<std::string_view>(names.begin(), names.end()));
    }
  }
}

}  // namespace gridwright::maui
