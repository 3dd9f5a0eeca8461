#pragma once

#include "clients/cli/flags/command_group.hpp"

namespace aneprof {

// Each function is defined in a file named after its command, in a subfolder of this one.
void add_check_command(CommandGroup& commands);
void add_fix_command(CommandGroup& commands);
void add_profile_command(CommandGroup& commands);
void add_compare_command(CommandGroup& commands);
void add_diff_command(CommandGroup& commands);
void add_suite_command(CommandGroup& commands);
void add_fallback_command(CommandGroup& commands);
void add_coreml_cli_command(CommandGroup& commands);
void add_inspect_command(CommandGroup& commands);
void add_models_command(CommandGroup& commands);
void add_jobs_command(CommandGroup& commands);
void add_batch_command(CommandGroup& commands);
void add_import_command(CommandGroup& commands);
void add_cancel_command(CommandGroup& commands);
void add_history_command(CommandGroup& commands);
void add_changes_command(CommandGroup& commands);
void add_mark_command(CommandGroup& commands);
void add_mcp_command(CommandGroup& commands);
void add_doctor_command(CommandGroup& commands);
void add_machines_command(CommandGroup& commands);
void add_queue_command(CommandGroup& commands);
void add_delete_command(CommandGroup& commands);
void add_clean_up_command(CommandGroup& commands);
void add_backup_command(CommandGroup& commands);
void add_token_command(CommandGroup& commands);
void add_tools_command(CommandGroup& commands);
void add_service_command(CommandGroup& commands);

// The help lists the commands in these groups, and in this order.
inline void add_all_commands(CommandGroup& commands) {
  commands.add_section("EVERYDAY COMMANDS", {add_check_command, add_fix_command, add_profile_command,
                                             add_compare_command, add_suite_command});
  commands.add_section("LOOKING INTO A MODEL",
                       {add_fallback_command, add_inspect_command, add_diff_command, add_models_command});
  commands.add_section("JOBS AND HISTORY",
                       {add_jobs_command, add_batch_command, add_cancel_command, add_history_command,
                        add_changes_command, add_mark_command, add_import_command});
  commands.add_section("SETTING UP", {add_tools_command, add_doctor_command, add_service_command,
                                      add_mcp_command, add_coreml_cli_command});
  commands.add_section("RUNNING A LAB", {add_token_command, add_queue_command, add_machines_command,
                                         add_backup_command, add_clean_up_command, add_delete_command});
}

}  // namespace aneprof
