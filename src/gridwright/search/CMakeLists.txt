gridwright_module(search USES core LIBRARIES TBB::tbb)

# The MPI executor is a target of its own, so that the plain program does not load MPI.
get_target_property(sources gridwright_search SOURCES)
list(FILTER sources EXCLUDE REGEX "/mpi_executor\\.cpp$")
set_target_properties(gridwright_search PROPERTIES SOURCES "${sources}")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX GLOBAL)
if(MPI_FOUND)
  add_library(gridwright_search_mpi STATIC mpi_executor.cpp)
  add_library(gridwright::search_mpi ALIAS gridwright_search_mpi)
  target_link_libraries(gridwright_search_mpi PUBLIC gridwright::search PRIVATE MPI::MPI_CXX)
endif()
