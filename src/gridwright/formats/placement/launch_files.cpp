#include <algorithm>
#include <map>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/launch_files.hpp>

namespace gridwright {

void check_hosts(const std::vector<std::string>& hosts, std::size_t processors) {
  if (hosts.size() != processors) {
    throw InputError("--hosts needs a name for each of the {}, and has {}", format_count(processors, "processor"),
                     hosts.size());
  }
  const auto is_allowed = [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '+';
  };
  for (const std::string& host : hosts) {
    if (!std::ranges::all_of(host, is_allowed)) throw InputError("{} is not a host name; give --hosts", quote(host));
  }
}

std::string rankfile_text(const Assignment& assignment, const std::vector<std::string>& hosts) {
  std::vector by_processor = indices_below<std::size_t>(assignment.size());
  std::ranges::stable_sort(by_processor, {}, [&](std::size_t rank) { return assignment[rank]; });
  std::map<std::string_view, std::size_t> slots_taken;
  std::vector<std::string> lines(assignment.size());
  for (const std::size_t rank : by_processor) {
    const std::string& host = hosts[assignment[rank]];
    lines[rank] = fmt::format("rank {}={} slot={}\n", rank, host, slots_taken[host]++);
  }
  return join(lines, "");
}

std::string hostfile_text(const Assignment& assignment, const std::vector<std::string>& hosts) {
  std::string text;
  for (const std::int32_t processor : assignment) text.append(hosts[processor]).push_back('\n');
  return text;
}

}  // namespace gridwright
