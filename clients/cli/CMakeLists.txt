add_program(aneprof
  SOURCES
    daemon_client.cpp exit_status.cpp http_client.cpp input_arguments.cpp interrupt.cpp invocation.cpp
    local_daemon.cpp lookup_commands.cpp main.cpp model_upload.cpp profile_command.cpp saved_outputs.cpp
    status_line.cpp
  USES bundle documents report system CURL::libcurl)
