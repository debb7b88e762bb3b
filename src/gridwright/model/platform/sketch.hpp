#pragma once

#include <string>
#include <vector>

#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// A point in a drawing of a platform. Links are vertices too, since routes do not say where a link ends.
struct SketchVertex {
  std::string name;
  std::string_view kind;                ///< `host`, `link`, or `junction` where several links meet.
  std::vector<std::size_t> neighbours;  ///< The earlier vertices that it is joined to.
};

/// What the routes between up to 32 evenly spread hosts pass through. The two halves of a link are one vertex.
std::vector<SketchVertex> sketch_of(const Platform& platform);

}  // namespace gridwright
