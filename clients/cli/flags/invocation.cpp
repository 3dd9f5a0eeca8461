#include "clients/cli/flags/invocation.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "core/system/flag_list.hpp"

namespace aneprof {
namespace {

// The flag is the query parameter's name, with hyphens.
void add_filter(CLI::App& app, Invocation& invocation, const std::string& parameter,
                const std::string& meaning) {
  std::string flag = "--" + parameter;
  std::ranges::replace(flag, '_', '-');
  app.add_option_function<std::string>(
      flag, [&invocation, parameter](const std::string& value) { invocation.filters[parameter] = value; },
      meaning);
}

void describe_inspect(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "Models, or folders of them")->required();
}

void add_shared_filters(CLI::App& app, Invocation& invocation) {
  add_filter(app, invocation, "project", "Only this project");
  add_filter(app, invocation, "benchmark", "Only this benchmark");
  add_filter(app, invocation, "branch", "Only this branch");
  add_filter(app, invocation, "model", "Only the model with this name or id");
  add_filter(app, invocation, "since", "Only from this time or date on, in UTC");
  add_filter(app, invocation, "until", "Only before this time or date");
}

void describe_jobs(CLI::App& app, Invocation& invocation) {
  CLI::Option* ids = app.add_option("id", invocation.job_ids, "Report on these jobs instead of listing");
  app.add_flag_callback("--ops", [&] { invocation.view["ops"] = "true"; }, "List their ops")->needs(ids);
  app.add_flag_callback(
         "--samples", [&] { invocation.view["samples"] = "true"; },
         "With --json, give each prediction's time")
      ->needs(ids);
  add_filter(app, invocation, "state", "Only queued, running, succeeded, failed or canceled jobs");
  add_filter(app, invocation, "kind", "Only profile, compare, fallback or doctor jobs");
  add_filter(app, invocation, "commit", "Only this commit");
  add_filter(app, invocation, "submitter", "Only this token's or submitter's");
  add_shared_filters(app, invocation);
  add_filter(app, invocation, "page_size", "The most jobs to list");
  add_filter(app, invocation, "page_token", "Go on where an earlier list ended");
  add_report_options(app, invocation);
}

void describe_batch(CLI::App& app, Invocation& invocation) {
  app.add_option("id", invocation.job_ids, "The batch that `suite` submitted")->required()->expected(1);
  add_report_options(app, invocation);
}

void describe_import(CLI::App& app, Invocation& invocation) {
  app.add_option("file", invocation.paths,
                 "aneprof's, coreml-cli's or Google Benchmark's JSON, or CSV. - is stdin")
      ->required();
  for (const char* field : {"project", "benchmark", "branch", "commit", "commit_time", "repository",
                            "machine", "os_build", "engine", "compute_units"}) {
    add_filter(app, invocation, field, "For every result, in place of what the file says");
  }
}

void describe_cancel(CLI::App& app, Invocation& invocation) {
  app.add_option("id", invocation.job_ids, "The jobs to cancel")->required();
}

void describe_history(CLI::App& app, Invocation& invocation) {
  add_filter(app, invocation, "metric",
             "predict_ms (the default), cold_compile_ms, warm_compile_ms, peak_memory_bytes, size_bytes or "
             "ane_percent");
  add_shared_filters(app, invocation);
  add_filter(app, invocation, "compute_units", "Only this setting");
  add_filter(app, invocation, "engine", "Only this engine");
  add_filter(app, invocation, "machine", "Only this machine");
  add_filter(app, invocation, "os_build", "Only this build of the system");
  add_filter(app, invocation, "max_points", "How many of each series' latest points to show");
  app.add_option("--format", invocation.format, "text or csv")
      ->check(CLI::IsMember({"text", "csv"}))
      ->excludes("--json");
}

void describe_changes(CLI::App& app, Invocation& invocation) {
  add_filter(app, invocation, "metric", "Only this metric");
  add_filter(app, invocation, "project", "Only this project");
  add_filter(app, invocation, "benchmark", "Only this benchmark");
  add_filter(app, invocation, "branch", "Only this branch");
  add_filter(app, invocation, "since", "Only from this time or date on, in UTC");
  add_filter(app, invocation, "limit", "The most to list");
}

void describe_mark(CLI::App& app, Invocation& invocation) {
  app.add_option("change", invocation.change_id, "A change point's id")->required();
  add_choice(app, "mark", invocation.mark, "intended, noise or none")->required();
}

void describe_logs(CLI::App& app, Invocation& invocation) {
  app.add_option("-n,--lines", invocation.log_lines, "How many lines")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_flag("-f,--follow", invocation.follow_log, "Go on printing as the log grows")->excludes("--json");
}

void describe_queue(CLI::App& app, Invocation& invocation) {
  app.add_option("action", invocation.queue_action,
                 "pause starts no more jobs. drain takes no more, and waits for the rest. resume undoes both")
      ->check(CLI::IsMember({"pause", "resume", "drain"}));
  app.add_flag("--no-wait", invocation.no_wait, "Do not wait until the queue is still");
}

void describe_machines(CLI::App& app, Invocation& invocation) {
  app.add_option("--forget", invocation.machine_to_forget, "First remove this one, which is gone for good")
      ->type_name("NAME");
}

void describe_delete(CLI::App& app, Invocation& invocation) {
  app.add_option("id", invocation.job_ids, "Jobs that have ended, or models")->required();
}

void add_data_directory(CLI::App& app, Invocation& invocation) {
  app.add_option("--data-dir", invocation.data_directory, "The daemon's data folder, whether or not it runs")
      ->type_name("DIR")
      ->excludes("--url");
}

void describe_backup(CLI::App& app, Invocation& invocation) {
  app.add_option("folder", invocation.paths, "The backup. One that is there gains a generation")
      ->required()
      ->expected(1);
  CLI::Option* restore =
      app.add_flag("--restore", invocation.restore, "Copy the backup into a new data folder instead")
          ->excludes("--url");
  app.add_option("--generation", invocation.generation,
                 "The generation to restore, as --list names it. By default the latest")
      ->type_name("NAME")
      ->needs(restore);
  CLI::Option* list =
      app.add_flag("--list", invocation.list_generations, "List the backup's generations instead")
          ->excludes(restore);
  app.add_option("--keep", invocation.keep_backups, "How many of the latest generations to keep")
      ->check(CLI::PositiveNumber)
      ->capture_default_str()
      ->excludes(restore, list);
  app.add_option("--keep-days", invocation.keep_backup_days,
                 "For how many days to keep each day's last generation too")
      ->check(CLI::Range(0, 100'000))
      ->capture_default_str()
      ->excludes(restore, list);
  add_data_directory(app, invocation);
}

void describe_token_create(CLI::App& app, Invocation& invocation) {
  app.add_option("name,--name", invocation.token_name, "Whose it is, such as ci-asr")->required();
  add_choice(app, "--scope", invocation.scope, "read, submit (the default) or admin");
  add_data_directory(app, invocation);
}

void describe_token_confirm(CLI::App& app, Invocation& invocation) {
  app.add_option("name", invocation.token_names,
                 "Their names or ids. In a lab without tokens, `owner` lets the daemon's own account call "
                 "without one again")
      ->required();
  add_data_directory(app, invocation);
}

void describe_token_revoke(CLI::App& app, Invocation& invocation) {
  app.add_option("name,--name", invocation.token_name, "Its name or id")->required();
  add_data_directory(app, invocation);
}

struct Command {
  const char* name;
  const char* summary;
  void (*describe)(CLI::App&, Invocation&);
  ExitStatus (*run)(const Invocation&);
};

constexpr auto commands = std::to_array<Command>({
    {"profile", "Measure compile and predict time. Ctrl-C cancels", describe_profile, run_profile},
    {"compare",
     "Say whether a candidate is slower than its base. Exits with 3 if so, and 5 if that is unknown",
     describe_compare, run_compare},
    {"suite", "Record the benchmarks of an aneprof.toml, or on a branch compare them", describe_suite,
     run_suite},
    {"fallback", "Say why ops are off the Neural Engine, with or without a Mac", describe_fallback,
     run_fallback},
    {"coreml-cli", "Stand in for coreml-cli, with its flags and its JSON", describe_coreml_cli,
     run_coreml_cli},
    {"inspect", "Describe a model without running it", describe_inspect, run_inspect},
    {"jobs", "List jobs, newest first, or report on some", describe_jobs, run_jobs},
    {"batch", "Report on a suite's run", describe_batch, run_batch},
    {"import", "Add results that were measured elsewhere", describe_import, run_import},
    {"cancel", "Cancel queued or running jobs", describe_cancel, run_cancel},
    {"history", "Show a metric over time", describe_history, run_history},
    {"changes", "List the commits at which a metric moved", describe_changes, run_changes},
    {"mark", "Mark such a change as intended, or as noise", describe_mark, run_mark},
    {"mcp", "Serve these tools to a coding agent, by MCP on stdin and stdout", nullptr, run_mcp},
    {"doctor", "Check that the daemon's machine is fit to measure", describe_doctor, run_doctor},
    {"machines", "List the machines that take jobs", describe_machines, run_machines},
    {"queue", "Show the queue, or pause, drain or resume it", describe_queue, run_queue},
    {"delete", "Delete jobs or models for good", describe_delete, run_delete},
    {"clean-up", "Remove now what retention no longer keeps", nullptr, run_clean_up},
    {"backup", "Copy all of a running daemon's data to a folder, or restore it", describe_backup, run_backup},
});

constexpr auto token_commands = std::to_array<Command>({
    {"create", "Make a token and print it, this once. From the first on, every client needs one",
     describe_token_create, run_token_create},
    {"list", "List the tokens' names and scopes", add_data_directory, run_token_list},
    {"confirm", "Let tokens work again after a restore", describe_token_confirm, run_token_confirm},
    {"revoke", "Refuse a token from now on", describe_token_revoke, run_token_revoke},
});

constexpr auto service_commands = std::to_array<Command>({
    {"install", "Start the daemon now, at each login, and after a crash", nullptr, run_service_install},
    {"uninstall", "Stop it and remove the service. The data stays", nullptr, run_service_uninstall},
    {"start", "Start it, and wait until it answers", nullptr, run_service_start},
    {"stop", "Stop it until the next start or login. Its jobs wait", nullptr, run_service_stop},
    {"status", "Say whether it runs, and where its files are", nullptr, run_service_status},
    {"logs", "Show the end of its log", describe_logs, run_service_logs},
});

void add_json_flag(CLI::App& app, Invocation& invocation) {
  app.add_flag_callback("--json", [&invocation] { invocation.json = true; }, "Print JSON");
}

void add_client_options(CLI::App& app, Invocation& invocation) {
  app.add_option("--url", invocation.url,
                 "The daemon. By default ANEPROF_URL, or else a local one, started if need be");
  app.add_option("--ca-file", invocation.ca_file,
                 "The certificate that signed the daemon's. By default ANEPROF_CA_FILE")
      ->type_name("FILE");
  add_json_flag(app, invocation);
}

void add_service_options(CLI::App& app, Invocation& invocation) {
  app.add_flag_callback(
      "--system", [&invocation] { invocation.system_service = true; },
      "A LaunchDaemon, which starts at boot with nobody logged in. Needs sudo");
  add_json_flag(app, invocation);
}

void add_commands(CLI::App& parent, std::span<const Command> table,
                  void (*add_shared_options)(CLI::App&, Invocation&), Invocation& invocation) {
  add_shared_options(parent, invocation);
  for (const Command& command : table) {
    CLI::App& subcommand = *parent.add_subcommand(command.name, command.summary);
    subcommand.callback([&invocation, &command] { invocation.command = command.run; });
    add_shared_options(subcommand, invocation);
    if (command.describe != nullptr) command.describe(subcommand, invocation);
  }
}

}  // namespace

std::variant<Invocation, ExitStatus> read_invocation(int argc, char** argv) {
  Invocation invocation;
  if (const char* url = std::getenv("ANEPROF_URL")) invocation.url = url;
  CLI::App app("Profiles Core ML models through an aneprofd.", "aneprof");
  app.footer(
      "A token is read from ANEPROF_TOKEN. The exit status is 1 if a job failed, 2 for bad input, 3 if a "
      "gate failed, 4 if there is no daemon, and 5 if a gate could not be checked.");
  add_self_description(app);
  app.require_subcommand(0, 1);
  add_commands(app, commands, add_client_options, invocation);
  add_commands(*app.add_subcommand("token", "Manage who may call the daemon"), token_commands,
               add_client_options, invocation);
  add_commands(*app.add_subcommand("service", "Keep the daemon running, under launchd or systemd"),
               service_commands, add_service_options, invocation);
  std::vector<const char*> arguments(argv, argv + argc);
  if (argc > 0 && std::filesystem::path(argv[0]).filename() == "coreml-cli")
    arguments.insert(arguments.begin() + 1, "coreml-cli");
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::fine : ExitStatus::bad_input;
  }
  if (invocation.command != nullptr) return invocation;
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace aneprof
