add_embedded_files(doctor_model_files FOLDER ${PROJECT_SOURCE_DIR}/examples/ane-check.mlpackage FILES *)
add_embedded_files(service_templates FOLDER ${PROJECT_SOURCE_DIR}/launchd FILES *.in)

add_program(aneprof
  SOURCES
    compare_command.cpp
    coreml_cli_command.cpp daemon_client.cpp doctor_command.cpp environment.cpp exit_status.cpp
    fallback_command.cpp http_client.cpp input_arguments.cpp
    interrupt.cpp invocation.cpp job_batch.cpp job_flags.cpp
    local_daemon.cpp lookup_commands.cpp main.cpp model_upload.cpp
    profile_command.cpp saved_outputs.cpp service/launchd.cpp service/service.cpp service/service_commands.cpp
    service/service_manager.cpp service/systemd.cpp status_line.cpp
  USES bundle doctor_model_files documents report service_templates system CURL::libcurl)
# Under this name, the program is `aneprof coreml-cli`.
add_custom_command(TARGET aneprof POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink aneprof $<TARGET_FILE_DIR:aneprof>/coreml-cli)
