# Each file is a whole `gridwright` program with one more policy: replica_optimiser.cpp becomes own-replica-optimiser.
# This builds on its own against an installed Gridwright, or as part of Gridwright's build.
cmake_minimum_required(VERSION 3.25)
project(own_policies LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  find_package(gridwright 0.1 REQUIRED)
endif()

add_custom_target(own_policies)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name own-${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gridwright::program)
  add_dependencies(own_policies ${name})
endforeach()
