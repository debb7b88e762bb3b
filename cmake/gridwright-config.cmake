# find_package(gridwright) gives gridwright::MODULE for each module, and gridwright::program.
# The libraries are static, so those that they use must be found too.

include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(Boost 1.74 CONFIG COMPONENTS context)
find_dependency(fmt)
find_dependency(ICU COMPONENTS uc)
find_dependency(LibArchive)
find_dependency(nlohmann_json)
find_dependency(pugixml)
find_dependency(simdjson)
find_dependency(TBB)
find_dependency(Threads)
find_dependency(tomlplusplus)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/gridwright-targets.cmake)
