# Other builds declare this only so that the linter has its flags.
add_library(reader_fuzzer OBJECT EXCLUDE_FROM_ALL reader_fuzzer.cpp)
target_link_libraries(reader_fuzzer PUBLIC gridwright::analysis gridwright::formats)
add_library(platform_fuzzer OBJECT EXCLUDE_FROM_ALL platform_fuzzer.cpp)
target_link_libraries(platform_fuzzer PUBLIC gridwright::formats)
if(NOT GRIDWRIGHT_FUZZ)
  return()
endif()

set(GRIDWRIGHT_FUZZ_LIMIT -runs=2000 CACHE STRING "When a fuzzer stops, such as -max_total_time=300")

# A folder of seeds, named as `gridwright inspect` names the format, makes a fuzzer for that format.
add_custom_target(fuzzers)
file(GLOB formats CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/*)
foreach(format IN LISTS formats)
  file(CONFIGURE OUTPUT ${format}.cpp CONTENT "const char* fuzzed_format() { return \"${format}\"; }\n")
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${format})
  add_executable(fuzz_${format} ${CMAKE_CURRENT_BINARY_DIR}/${format}.cpp)
  if(format MATCHES "^(simgrid-xml|step-trace|transfers)$")
    target_link_libraries(fuzz_${format} PRIVATE platform_fuzzer)
  else()
    target_link_libraries(fuzz_${format} PRIVATE reader_fuzzer)
  endif()
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})
  add_test(NAME fuzz.${format} COMMAND fuzz_${format} -seed=1 -max_len=8192 -timeout=30 ${GRIDWRIGHT_FUZZ_LIMIT}
                                       corpus/${format} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${format})
endforeach()
