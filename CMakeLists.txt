cmake_minimum_required(VERSION 3.25)
project(gridwright VERSION 0.1.0 LANGUAGES CXX)

option(GRIDWRIGHT_TESTS "Build the tests" OFF)
option(GRIDWRIGHT_PYTHON "Build the Python module, for the python3 on the path" ON)
option(GRIDWRIGHT_FUZZ "Build the fuzzers; needs Clang" OFF)
option(GRIDWRIGHT_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GRIDWRIGHT_WERROR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A conda environment's compiler must not be given the system's headers.
if(DEFINED ENV{CONDA_PREFIX} AND CMAKE_CXX_COMPILER STREQUAL "$ENV{CONDA_PREFIX}/bin/c++")
  list(PREPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Fused multiply-add would let a schedule depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# The libraries can be linked into shared ones, and are inlined as if they could not.
add_compile_options(-fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # g++ 12 raises these falsely inside std::string and std::variant.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()

include(cmake/module.cmake)
add_subdirectory(web)
add_subdirectory(src/gridwright)
add_subdirectory(apps)
add_subdirectory(bench)
if(GRIDWRIGHT_PYTHON)
  add_subdirectory(python)
endif()

if(NOT GRIDWRIGHT_FUZZ)
  add_subdirectory(examples/policies EXCLUDE_FROM_ALL)
endif()

if(GRIDWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/actors)
endif()

if(GRIDWRIGHT_TESTS OR GRIDWRIGHT_FUZZ)
  enable_testing()
  add_subdirectory(tests/fuzz)
endif()

include(cmake/install.cmake)
