# gridwright_module(NAME USES module... LIBRARIES target...)
#
# Builds every source under the current folder as gridwright::NAME. A module's include path holds only itself and the
# modules that it uses, so an include against the layering does not compile.
function(gridwright_module name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(gridwright_${name} STATIC ${sources})
  add_library(gridwright::${name} ALIAS gridwright_${name})
  set_property(GLOBAL APPEND PROPERTY GRIDWRIGHT_MODULES ${name})

  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers}/gridwright)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/gridwright/${name} SYMBOLIC)
  target_include_directories(gridwright_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)

  list(TRANSFORM ARG_USES PREPEND gridwright::)
  target_link_libraries(gridwright_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_LIBRARIES})
endfunction()

# gridwright_embed_bundles(TARGET SOURCE BUNDLE...)
#
# Lets SOURCE use GRIDWRIGHT_EMBED on the bundles that are built from web/.
function(gridwright_embed_bundles target source)
  list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/web/ OUTPUT_VARIABLE bundles)
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${bundles}" COMPILE_DEFINITIONS GRIDWRIGHT_BUNDLES="${PROJECT_BINARY_DIR}/web/")
  add_dependencies(${target} web_bundles)
endfunction()
