#pragma once

#include <string>
#include <vector>

#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

/// The columns in use that only real nodes can honour.
std::vector<std::string_view> node_requests_in(const JobTable& jobs);

/// Throws InputError for a request that cannot be read, and adds a notice for each kind of name that the jobs use and
/// the cluster lacks, with what is done about it.
void check_requests(const JobTable& jobs, const Cluster& cluster, std::vector<std::string>& notices);

/// "'a', 'b' and 3 more"
std::string some_names(const std::vector<std::string_view>& names);

}  // namespace gridwright
