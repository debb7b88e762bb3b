find_package(absl REQUIRED GLOBAL)
find_package(Boost 1.74 CONFIG REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(ICU REQUIRED COMPONENTS uc GLOBAL)
find_package(TBB REQUIRED GLOBAL)

gridwright_module(core LIBRARIES absl::time Boost::headers ICU::uc TBB::tbb)
target_link_libraries(gridwright_core PUBLIC fmt::fmt)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS GRIDWRIGHT_VERSION="${PROJECT_VERSION}")
