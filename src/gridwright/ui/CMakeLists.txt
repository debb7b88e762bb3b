find_package(PkgConfig REQUIRED)
# Debian builds cpp-httplib as a library, and conda-forge has it as a header.
pkg_check_modules(HTTPLIB IMPORTED_TARGET GLOBAL cpp-httplib)
if(HTTPLIB_FOUND)
  set(httplib PkgConfig::HTTPLIB)
else()
  find_package(httplib REQUIRED GLOBAL)
  # Before glibc 2.34, its asynchronous name lookup is in libanl.
  set(httplib httplib::httplib anl)
endif()

gridwright_module(ui USES report LIBRARIES ${httplib} ZLIB::ZLIB)
gridwright_embed_bundles(gridwright_ui page.cpp modeller.js modeller.css)

# The examples are part of the program, so that an installed one has them too.
set(examples ${PROJECT_SOURCE_DIR}/examples/)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${examples} ${examples}*)
# Programs are left out, and so are the platforms that only they can run.
list(FILTER names EXCLUDE REGEX "^(actors|python)/|\\.(pyc?|ipynb)$")
foreach(name IN LISTS names)
  string(MAKE_C_IDENTIFIER gridwright_example_${name} symbol)
  string(APPEND texts "GRIDWRIGHT_EMBED(${symbol}, \"${name}\");\n")
  string(APPEND rows "{\"${name}\", ${symbol}},\n")
endforeach()
configure_file(example_files.cpp.in example_files.cpp @ONLY)
list(TRANSFORM names PREPEND ${examples})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/example_files.cpp PROPERTIES
  OBJECT_DEPENDS "${names}" COMPILE_DEFINITIONS GRIDWRIGHT_BUNDLES="${examples}")
target_sources(gridwright_ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/example_files.cpp)
