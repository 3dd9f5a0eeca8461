# What `cmake --install` lays out. The programs go on using the libraries that they were built with.
include(GNUInstallDirs)

set(programs aneprof aneprofd aneprof-worker)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/coreml-cli TYPE BIN)
install(DIRECTORY packaging/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY packaging/completions/bash/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY packaging/completions/zsh/ DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(DIRECTORY packaging/completions/fish/ DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# What the manual links to, at the same relative paths.
file(GLOB pages CONFIGURE_DEPENDS docs/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REGEX MATCHALL "\\(\\.\\./[^)#]+" links "${text}")
  list(TRANSFORM links REPLACE "\\(\\.\\./" "")
  foreach(link IN LISTS links)
    cmake_path(GET link PARENT_PATH folder)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${link})
      install(DIRECTORY ${link} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
    else()
      install(FILES ${link} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
    endif()
  endforeach()
endforeach()
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/aneprof PATTERN __pycache__ EXCLUDE)

# For tools/archive, which cannot see in a program what it loads later.
file(CONFIGURE OUTPUT loaded-libraries.txt
  CONTENT "${ONNXRUNTIME_LIBRARY}\n${LIBPQ_LIBRARY}\n${LIBCURL_LIBRARY}\n")
