#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

/// `25` pulls both ways, `25+` is a floor and `25-` a ceiling; `N^` and `N%` block jobs instead.
ShareTarget share_target(const Directive& directive) {
  std::string_view text = directive.value;
  const std::size_t suffix = text.empty() ? std::string_view::npos : std::string_view("+-^%").find(text.back());
  if (suffix != std::string_view::npos) text.remove_suffix(1);
  const double value = parse_number(text).value_or(-1);
  if (value < 0) throw directive.malformed("a percentage such as 25, 25+ or 25-");
  if (value == 0) return {};
  return {suffix == std::string_view::npos ? ShareTarget::Kind::both_ways : static_cast<ShareTarget::Kind>(2 + suffix),
          value};
}

class CredentialReader {
 public:
  CredentialReader(Credential kind, Rules& rules, Cluster& cluster) : kind_(kind), rules_(rules), cluster_(cluster) {}

  void read(Directive& directive) {
    if (directive.index.empty()) throw InputError(directive.place, "{} lacks a name in brackets", directive.name);
    if (directive.effect != Effect::unknown) return;
    directive.judge(Effect::modelled);
    CredentialRules& rules = rules_.credentials[kind_][directive.index];
    const std::string& attribute = directive.attribute;
    if (attribute == "PRIORITY") {
      rules.priority = directive.number();
    } else if (attribute == "FSTARGET") {
      rules.share = share_target(directive);
    } else if (is_one_of(attribute, "QFLAGS FLAGS JOBFLAGS")) {
      read_flags(directive, rules);
    } else if (attribute == "QDEF" || attribute == "ADEF") {
      const Credentials pattern = pattern_of(kind_, directive.index == default_name ? "" : directive.index);
      cluster_.default_names.insert(
          cluster_.default_names.begin(),
          {pattern, attribute == "QDEF" ? Credential::qos : Credential::account, directive.value});
    } else if (!(kind_ == Credential::qos && read_qos(directive, rules)) &&
               !(kind_ == Credential::queue && read_class(directive))) {
      directive.judge(Effect::unknown);
    }
  }

 private:
  void read_flags(Directive& directive, CredentialRules& rules) {
    std::vector<std::string> others;
    for (const std::string& written : directive.list()) {
      const std::string flag = to_upper(written);
      if (flag == "PREEMPTOR") {
        rules.is_preemptor = true;
      } else if (flag == "PREEMPTEE") {
        rules.is_preemptee = true;
      } else if (flag == "NOBF") {
        rules.never_backfills = true;
      } else if (flag == "NORESERVATION") {
        rules.never_reserves = true;
      } else if (flag == "RESERVEALWAYS") {
        rules.always_reserves = true;
      } else if (flag == "DEDICATED" && kind_ == Credential::qos) {
        cluster_.qos.push_back({.name = directive.index, .is_exclusive = true});
      } else if (flag != "RESTARTABLE" && !(kind_ == Credential::qos && is_exemption(flag))) {
        others.push_back(flag);
      }
    }
    if (!others.empty())
      directive.judge(Effect::not_modelled,
                      fmt::format("jobs are scheduled without {}", printable(join(others, ", "))));
  }

  static bool read_qos(const Directive& directive, CredentialRules& rules) {
    if (directive.attribute == "QTWEIGHT") {
      rules.queue_time_weight = directive.number();
    } else if (directive.attribute == "XFWEIGHT") {
      rules.xfactor_weight = directive.number();
    } else if (directive.attribute == "XFTARGET") {
      rules.xfactor_target = directive.number(0);
    } else if (directive.attribute == "QTTARGET") {
      rules.queue_time_target = directive.duration();
    } else {
      return false;
    }
    return true;
  }

  bool read_class(Directive& directive) {
    if (!is_one_of(directive.attribute, "HOSTLIST DEFAULT.FEATURES DEFAULT.WCLIMIT MAX.WCLIMIT NODEACCESSPOLICY"))
      return false;
    if (directive.index == default_name) return false;
    auto found = std::ranges::find(cluster_.partitions, directive.index, &Partition::name);
    if (found == cluster_.partitions.end())
      found = cluster_.partitions.insert(found, {directive.index, NodeSet(cluster_.nodes.size(), true)});
    Partition& partition = *found;
    if (directive.attribute == "DEFAULT.WCLIMIT") {
      partition.default_time = directive.duration();
    } else if (directive.attribute == "MAX.WCLIMIT") {
      partition.max_time = directive.duration();
    } else if (directive.attribute == "NODEACCESSPOLICY") {
      partition.is_exclusive = is_one_of(directive.value, "SINGLEJOB DEDICATED");
      return partition.is_exclusive || is_one_of(directive.value, "SHARED");
    } else {
      const NodeSet nodes =
          directive.attribute == "HOSTLIST" ? listed_hosts(directive, cluster_) : cluster_.nodes_with(directive.value);
      if (!nodes.empty()) partition.nodes &= nodes;
      if (nodes.empty() && !cluster_.nodes.empty())
        directive.judge(Effect::not_modelled, "no node of the machine matches");
    }
    return true;
  }

  Credential kind_;
  Rules& rules_;
  Cluster& cluster_;
};

}  // namespace

void read_credentials(Directives& directives, Rules& rules, Cluster& cluster) {
  // Defaults that are read later come first: a user's before a group's, and any named one before [DEFAULT]'s.
  for (const bool is_default : {true, false}) {
    for (auto kind = all_credentials.rbegin(); kind != all_credentials.rend(); ++kind) {
      for (Directive* directive : directives.all(credential_directives[*kind])) {
        if ((directive->index == default_name) == is_default) CredentialReader(*kind, rules, cluster).read(*directive);
      }
    }
  }
}

}  // namespace gridwright::maui
