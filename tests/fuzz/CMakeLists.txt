# Other builds declare this only so that the linter has its flags.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzz PRIVATE gridwright::analysis gridwright::formats)

# Of the higher modules only the parsers are built, as the models would take many minutes. What they would call stays
# unresolved, and the small declaration in settings.cpp, which is linked first, takes the place of the real one.
target_include_directories(fuzz PRIVATE $<TARGET_PROPERTY:gridwright_ui,INTERFACE_INCLUDE_DIRECTORIES>)
if(NOT GRIDWRIGHT_FUZZ)
  return()
endif()
set(modules ${PROJECT_SOURCE_DIR}/src/gridwright)
file(GLOB pages CONFIGURE_DEPENDS ${modules}/report/*.cpp)
list(FILTER pages EXCLUDE REGEX "/(html|usage_page)\\.cpp$")
set(parsers study/actor_files study/scenario study/sweep/axis study/tune/requirement study/usage/rates_file ui/form)
list(TRANSFORM parsers REPLACE ".+" "${modules}/\\0.cpp")
target_sources(fuzz PRIVATE ${pages} ${parsers})
target_link_options(fuzz PRIVATE -fsanitize=fuzzer -no-pie LINKER:--unresolved-symbols=ignore-all,--allow-multiple-definition)

set(GRIDWRIGHT_FUZZ_LIMIT -runs=2000 CACHE STRING "When a fuzzer stops, such as -max_total_time=300")

# Each folder of seeds is a test.
file(GLOB formats CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/*)
foreach(format IN LISTS formats)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${format})
  add_test(NAME fuzz.${format}
    COMMAND fuzz --format=${format} -seed=1 -max_len=8192 -timeout=30 -rss_limit_mb=2048 ${GRIDWRIGHT_FUZZ_LIMIT}
            corpus/${format} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${format})
endforeach()
