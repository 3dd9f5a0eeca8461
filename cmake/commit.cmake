# Sets COMMIT, which is empty outside Git.
set(COMMIT "")
find_program(GIT git NO_CMAKE_FIND_ROOT_PATH)
if(GIT AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  set(asking WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${GIT} rev-parse --short=12 HEAD OUTPUT_VARIABLE COMMIT ${asking})
  # Git writes this file whenever HEAD moves.
  execute_process(COMMAND ${GIT} rev-parse --path-format=absolute --git-path logs/HEAD OUTPUT_VARIABLE moves ${asking})
  if(EXISTS "${moves}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${moves})
  endif()
endif()
