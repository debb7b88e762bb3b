# What `cmake --install`, CPack and the wheel hold. python/ installs its own part.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The solver and the modeller are looked for beside the program.
set(programs gridwright gridwright-cbc gridwright-ui)
if(SKBUILD)
  install(TARGETS ${programs} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT program)
  return()
endif()
if(TARGET gridwright-mpi)
  list(APPEND programs gridwright-mpi)
endif()
install(TARGETS ${programs} COMPONENT program)

# install_manual(KIND FOLDER NAME): what `gridwright manual --as KIND` prints.
function(install_manual kind folder name)
  set(file ${PROJECT_BINARY_DIR}/manual.${kind})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:gridwright>\" manual --as ${kind}
                  OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${file} DESTINATION ${folder} RENAME ${name} COMPONENT program)
  # Left there by `sudo cmake --install`, it would stop the next install without root.
  install(CODE "file(REMOVE \"${file}\")" COMPONENT program)
endfunction()
install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 gridwright.1)
install_manual(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions gridwright)
install_manual(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _gridwright)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC COMPONENT program PATTERN __pycache__ EXCLUDE)

get_property(libraries GLOBAL PROPERTY GRIDWRIGHT_MODULES)
list(REMOVE_ITEM libraries ui)
list(APPEND libraries program)
add_dependencies(programs gridwright_program)
foreach(name IN LISTS libraries)
  set_target_properties(gridwright_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(gridwright_${name} INTERFACE cxx_std_20)
  install(TARGETS gridwright_${name} EXPORT gridwright COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(DIRECTORY src/gridwright apps/include/gridwright TYPE INCLUDE COMPONENT library
  FILES_MATCHING PATTERN *.hpp PATTERN ui EXCLUDE)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gridwright)
install(EXPORT gridwright NAMESPACE gridwright:: FILE gridwright-targets.cmake DESTINATION ${package_folder}
  COMPONENT library)
write_basic_package_version_file(gridwright-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gridwright-config.cmake ${PROJECT_BINARY_DIR}/gridwright-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Gridwright maintainers" CACHE STRING "Who answers for the .deb: Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Replay, bill and study the jobs of clusters and grids")
set(CPACK_PACKAGE_DESCRIPTION "Gridwright reads a site's logs and scheduler configuration, bills usage, and
replays the jobs under other rules. It also simulates grids and places tasks.")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian-layout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3, python3-numpy, python3-pandas, openmpi-bin")
include(CPack)
