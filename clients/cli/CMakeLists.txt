add_embedded_files(doctor_model_files FOLDER ${PROJECT_SOURCE_DIR}/examples/ane-check.mlpackage FILES *)
add_embedded_files(service_templates FOLDER ${PROJECT_SOURCE_DIR}/launchd FILES *.in)

add_subdirectory(suite)

add_program(aneprof
  SOURCES
    accepted_gates.cpp admin_commands.cpp backup_command.cpp backup_folder.cpp commit_time.cpp
    compare_command.cpp coreml_cli_command.cpp daemon_client.cpp daemon_link.cpp dashboard_links.cpp
    doctor_command.cpp engine_flags.cpp environment.cpp exit_status.cpp external_command.cpp
    fallback_command.cpp http_client.cpp import_command.cpp input_arguments.cpp interrupt.cpp invocation.cpp
    job_batch.cpp job_flags.cpp local_daemon.cpp lookup_commands.cpp machine_choice.cpp main.cpp
    model_upload.cpp profile_command.cpp report_output.cpp saved_outputs.cpp status_line.cpp
    mcp/mcp_command.cpp mcp/protocol.cpp mcp/tool_call.cpp mcp/tools.cpp service/launchd.cpp
    service/service.cpp service/service_commands.cpp service/service_manager.cpp service/systemd.cpp
    suite/accept_trailers.cpp suite/benchmarks.cpp suite/branch_changes.cpp suite/checkout_files.cpp
    suite/download.cpp suite/git_repository.cpp suite/record_doubts.cpp suite/run_context.cpp
    suite/suite_command.cpp
  USES bundle doctor_model_files documents report schema service_templates suite_file system CURL::libcurl)
# Under this name, the program is `aneprof coreml-cli`.
add_custom_command(TARGET aneprof POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink aneprof $<TARGET_FILE_DIR:aneprof>/coreml-cli)
