#pragma once

#include "clients/cli/flags/invocation.hpp"

namespace aneprof {

// profile_command.cpp
ExitStatus run_profile(const Invocation& invocation);

// compare_command.cpp
ExitStatus run_compare(const Invocation& invocation);

// suite/suite_command.cpp
ExitStatus run_suite(const Invocation& invocation);

// import_command.cpp
ExitStatus run_import(const Invocation& invocation);

// fallback_command.cpp
ExitStatus run_fallback(const Invocation& invocation);

// coreml_cli_command.cpp
ExitStatus run_coreml_cli(const Invocation& invocation);

// mcp/mcp_command.cpp
ExitStatus run_mcp(const Invocation& invocation);

// doctor_command.cpp
ExitStatus run_doctor(const Invocation& invocation);

// service/service_commands.cpp
ExitStatus run_service_install(const Invocation& invocation);
ExitStatus run_service_uninstall(const Invocation& invocation);
ExitStatus run_service_start(const Invocation& invocation);
ExitStatus run_service_stop(const Invocation& invocation);
ExitStatus run_service_status(const Invocation& invocation);
ExitStatus run_service_logs(const Invocation& invocation);

// admin_commands.cpp
ExitStatus run_queue(const Invocation& invocation);
ExitStatus run_machines(const Invocation& invocation);
ExitStatus run_delete(const Invocation& invocation);
ExitStatus run_clean_up(const Invocation& invocation);
ExitStatus run_token_create(const Invocation& invocation);
ExitStatus run_token_list(const Invocation& invocation);
ExitStatus run_token_confirm(const Invocation& invocation);
ExitStatus run_token_revoke(const Invocation& invocation);

// backup_command.cpp
ExitStatus run_backup(const Invocation& invocation);

// lookup_commands.cpp
ExitStatus run_inspect(const Invocation& invocation);
ExitStatus run_jobs(const Invocation& invocation);
ExitStatus run_batch(const Invocation& invocation);
ExitStatus run_cancel(const Invocation& invocation);
ExitStatus run_history(const Invocation& invocation);
ExitStatus run_changes(const Invocation& invocation);
ExitStatus run_mark(const Invocation& invocation);

}  // namespace aneprof
