add_embedded_files(doctor_model_files FOLDER ${PROJECT_SOURCE_DIR}/examples/ane-check.mlpackage FILES *)
add_embedded_files(service_templates FOLDER ${PROJECT_SOURCE_DIR}/launchd FILES *.in)

add_subdirectory(suite)

find_sources(sources)
list(FILTER sources EXCLUDE REGEX "/suite_file[.]cpp$")
add_program(aneprof SOURCES ${sources}
  USES bundle doctor_model_files documents gates python_tools report schema service_templates stats suite_file system traits CURL::libcurl)
# Under this name, the program is `aneprof coreml-cli`.
add_custom_command(TARGET aneprof POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink aneprof $<TARGET_FILE_DIR:aneprof>/coreml-cli)
