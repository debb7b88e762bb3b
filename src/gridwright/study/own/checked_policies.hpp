#pragma once

#include <gridwright/grid/data/optimiser.hpp>
#include <gridwright/grid/data/replication_cost.hpp>
#include <gridwright/grid/predictor.hpp>

// Policies that answer with a value, wrapped so that an illegal one throws InputError with the policy's name.
// The other kinds act through a view, which does the refusing.
namespace gridwright {

std::unique_ptr<Predictor> checked(std::string_view name, std::unique_ptr<Predictor> policy);
std::unique_ptr<ReplicaOptimiser> checked(std::string_view name, std::unique_ptr<ReplicaOptimiser> policy);
std::unique_ptr<ReplicationCost> checked(std::string_view name, std::unique_ptr<ReplicationCost> policy);

}  // namespace gridwright
