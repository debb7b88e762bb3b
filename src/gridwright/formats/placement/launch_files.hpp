#pragma once

#include <string>
#include <vector>

#include <gridwright/model/placement.hpp>

// A placement for a launcher, with module `i` as rank `i` and a host for each processor.
namespace gridwright {

/// Throws InputError unless there is a valid host name for each processor.
void check_hosts(const std::vector<std::string>& hosts, std::size_t processors);

/// For Open MPI's `mpirun --rankfile`. The ranks of a host get its slots from 0, processor by processor.
std::string rankfile_text(const Assignment& assignment, const std::vector<std::string>& hosts);

/// For Slurm's `SLURM_HOSTFILE` with `srun --distribution=arbitrary`.
std::string hostfile_text(const Assignment& assignment, const std::vector<std::string>& hosts);

}  // namespace gridwright
