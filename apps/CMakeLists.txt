find_package(CLI11 REQUIRED)

# A command is one file: NAME_command.cpp defines NAME_command().
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_command.cpp)
list(TRANSFORM commands REPLACE "\\.cpp$" "()")
list(JOIN commands ", " calls)
list(TRANSFORM commands REPLACE "(.+)" "Command \\1" OUTPUT_VARIABLE declarations)
string(APPEND declarations ";")
configure_file(commands.cpp.in commands.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(gridwright_commands OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/commands.cpp)
target_include_directories(gridwright_commands PRIVATE .)
target_link_libraries(gridwright_commands PUBLIC gridwright::options gridwright::report PRIVATE CLI11::CLI11)
# Parsing a command line is never the slow part, and optimising CLI11 is.
set_property(SOURCE command_line.cpp PROPERTY COMPILE_OPTIONS -O1)

# The modeller is a program of its own, since cpp-httplib loads OpenSSL, which would slow every start.
add_executable(gridwright-ui ui_main.cpp)
target_link_libraries(gridwright-ui PRIVATE gridwright::ui)

add_executable(gridwright main.cpp)
target_link_libraries(gridwright PRIVATE gridwright_commands)
add_dependencies(gridwright gridwright-cbc gridwright-ui)
add_custom_target(programs DEPENDS gridwright)

# The same program as a library, for a `main` that adds policies of its own.
add_library(gridwright_program STATIC program_main.cpp $<TARGET_OBJECTS:gridwright_commands>)
add_library(gridwright::program ALIAS gridwright_program)
target_include_directories(gridwright_program PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gridwright_program PUBLIC gridwright::options gridwright::report)

if(TARGET gridwright::search_mpi)
  add_executable(gridwright-mpi mpi_main.cpp)
  target_link_libraries(gridwright-mpi PRIVATE gridwright_commands gridwright::search_mpi)
  add_dependencies(gridwright-mpi gridwright-cbc gridwright-ui)
  add_dependencies(programs gridwright-mpi)
endif()
