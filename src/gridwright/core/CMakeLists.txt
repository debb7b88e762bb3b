find_package(absl REQUIRED GLOBAL)
find_package(Boost 1.74 CONFIG REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(ICU REQUIRED COMPONENTS uc GLOBAL)
find_package(TBB REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)

gridwright_module(core LIBRARIES absl::time Boost::headers ICU::uc TBB::tbb)
target_link_libraries(gridwright_core PUBLIC fmt::fmt Threads::Threads)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Otherwise <fmt/core.h> lacks fmt::format.
  target_compile_definitions(gridwright_core PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS GRIDWRIGHT_VERSION="${PROJECT_VERSION}")
