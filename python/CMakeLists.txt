# The package is put together in the build folder: PYTHONPATH=build/release/python makes it importable.
find_program(Python_EXECUTABLE python3 REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(PYBIND11_NOPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/gridwright)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
Python_add_library(gridwright_python MODULE WITH_SOABI ${sources})
target_link_libraries(gridwright_python PRIVATE gridwright::options gridwright::report pybind11::headers)
# The time goes to the library and to the user's own Python, and optimising pybind11 is slow.
target_compile_options(gridwright_python PRIVATE -O1)
target_link_options(gridwright_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gridwright_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
add_dependencies(gridwright_python gridwright-cbc)
add_dependencies(programs gridwright_python)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS gridwright/*.py gridwright/*.pyi gridwright/py.typed)
# The solver is looked for beside the module.
foreach(file IN LISTS files ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gridwright-cbc)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  set(destination gridwright)
else()
  # Only `cmake --install --prefix` knows the prefix.
  install(CODE "execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/cmake/python_folder.py\"
                  \"\${CMAKE_INSTALL_PREFIX}\" OUTPUT_VARIABLE python_folder COMMAND_ERROR_IS_FATAL ANY)" COMPONENT python)
  set(destination "\${python_folder}/gridwright")
endif()
install(TARGETS gridwright_python gridwright-cbc DESTINATION ${destination} COMPONENT python)
install(FILES ${files} DESTINATION ${destination} COMPONENT python)
