gridwright_module(batch USES engine)

# Much of a large Slurm run goes into combining and counting sets of nodes.
target_compile_options(gridwright_batch PRIVATE -ftree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(gridwright_batch PRIVATE -march=x86-64-v2)
endif()
