find_package(CLI11 REQUIRED)

# A command is one file: NAME_command.cpp defines NAME_command().
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_command.cpp)
list(TRANSFORM commands REPLACE "\\.cpp$" "()")
list(JOIN commands ", " calls)
list(TRANSFORM commands REPLACE "(.+)" "Command \\1" OUTPUT_VARIABLE declarations)
string(APPEND declarations ";")
configure_file(commands.cpp.in commands.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridwright ${sources} ${CMAKE_CURRENT_BINARY_DIR}/commands.cpp)
target_include_directories(gridwright PRIVATE .)
target_link_libraries(gridwright PRIVATE gridwright::study CLI11::CLI11)
# Parsing a command line is never the slow part, and optimising CLI11 is.
set_property(SOURCE command_line.cpp PROPERTY COMPILE_OPTIONS -O1)

add_custom_target(programs DEPENDS gridwright)
