#pragma once

#include <vector>

#include <gridwright/core/column.hpp>
#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {

struct Transfer {
  Endpoint from;
  Endpoint to;
  double bytes;
  Time start;
  Time end = unknown<Time>;  ///< Unknown if it failed.
};

/// The bytes that links carried, in intervals of one length. Idle links are left out.
struct LinkLoads {
  struct Load {
    LinkId link;
    double bytes;
  };

  Time begin;
  Seconds interval = 0;
  std::vector<std::vector<Load>> intervals;
};

}  // namespace gridwright
