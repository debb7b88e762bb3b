find_package(GTest REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# Tests spend their time in the library, and compile three times as fast unoptimised.
add_compile_options(-O0)

# A folder that is named after a module holds that module's unit tests.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(module IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(NOT TARGET gridwright::${module} OR NOT sources)
    continue()
  endif()
  add_executable(${module}_tests ${sources})
  target_include_directories(${module}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${module}_tests PRIVATE gridwright::${module} gridwright::analysis GTest::gmock_main)
  set_target_properties(${module}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(unit_tests ${module}_tests)
  add_test(NAME ${module} COMMAND ${module}_tests --gtest_brief=1)
  set_tests_properties(${module} PROPERTIES LABELS unit)
endforeach()

# The program itself is tested from outside, a file at a time.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli. name ${name})
  add_test(NAME ${name} COMMAND ${PYTEST} ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT GRIDWRIGHT=$<TARGET_FILE:gridwright>)
endforeach()

if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=thread")
  add_test(NAME races COMMAND ${PYTEST} tests/threads WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(races PROPERTIES ENVIRONMENT GRIDWRIGHT=$<TARGET_FILE:gridwright>)
endif()

# The Python module is tested by pytest's own interpreter, which must be of the version that it was built for.
if(GRIDWRIGHT_PYTHON)
  add_custom_target(python_test_programs ALL)
  add_dependencies(python_test_programs own_policies)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REPLACE test_ python. name ${name})
    add_test(NAME ${name} COMMAND ${PYTEST} ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "GRIDWRIGHT=$<TARGET_FILE:gridwright>;GRIDWRIGHT_PYTHON=${Python_EXECUTABLE}")
  endforeach()
endif()

# The pages are tested in Chromium.
find_program(NODE node REQUIRED)
add_test(NAME web.tools COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-web-tools)
set_tests_properties(web.tools PROPERTIES FIXTURES_SETUP web)
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/tests/*.test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME web.${name} COMMAND ${NODE} ${script})
  set_tests_properties(web.${name} PROPERTIES ENVIRONMENT GRIDWRIGHT=$<TARGET_FILE:gridwright> FIXTURES_REQUIRED web)
endforeach()
