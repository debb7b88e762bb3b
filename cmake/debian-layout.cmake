# Run by CPack on the staged files: puts them where Debian looks for them.

if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

execute_process(COMMAND gzip -9n ${usr}/share/man/man1/gridwright.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
file(COPY_FILE ${usr}/share/doc/gridwright/LICENSE ${usr}/share/doc/gridwright/copyright)

file(GLOB python ${usr}/lib/python3.*)
if(python)
  file(RENAME ${python} ${usr}/lib/python3)
  file(RENAME ${usr}/lib/python3/site-packages ${usr}/lib/python3/dist-packages)
endif()
