# Builds on its own against an installed Gridwright, or as part of Gridwright's build.
cmake_minimum_required(VERSION 3.25)
project(master_worker LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  find_package(gridwright 0.1 REQUIRED)
endif()

add_executable(master_worker master_worker.cpp)
target_link_libraries(master_worker PRIVATE gridwright::study)

add_executable(client_server client_server.cpp)
target_link_libraries(client_server PRIVATE gridwright::study)
