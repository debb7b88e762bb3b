find_package(PkgConfig REQUIRED)
pkg_check_modules(CBC REQUIRED IMPORTED_TARGET GLOBAL cbc osi-clp clp osi coinutils)
find_library(METIS_LIBRARY metis REQUIRED)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)

gridwright_module(place USES model search LIBRARIES Boost::headers ${METIS_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(gridwright_place SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
# At -O2 these loops over rows of a table are not vectorised.
set_property(SOURCE allocation/annealing.cpp allocation/bounds.cpp allocation/quadratic.cpp
  PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# CBC runs in a process of its own. It loads LAPACK, which would slow every start of the program, and it overruns its
# time limit, where a process can be ended.
get_target_property(sources gridwright_place SOURCES)
list(FILTER sources EXCLUDE REGEX "/cbc_main\\.cpp$")
set_target_properties(gridwright_place PROPERTIES SOURCES "${sources}")
add_executable(gridwright-cbc exact/cbc_main.cpp)
target_link_libraries(gridwright-cbc PRIVATE gridwright::place PkgConfig::CBC)
