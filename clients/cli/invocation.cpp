#include "clients/cli/invocation.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <span>

#include "clients/cli/commands.hpp"
#include "core/documents/suggestion.hpp"
#include "core/documents/version.hpp"

namespace aneprof {
namespace {

// An option that is not given stays out of the request, so that the daemon's default applies.
template <class Value>
CLI::Option* add_field(CLI::App& app, const std::string& flag, Omittable<Value>& field,
                       const std::string& meaning) {
  return app.add_option_function<Value>(flag, [&field](const Value& value) { field = value; }, meaning);
}

// The flag is the query parameter's name, with hyphens.
void add_filter(CLI::App& app, Invocation& invocation, const std::string& parameter,
                const std::string& meaning) {
  std::string flag = "--" + parameter;
  std::ranges::replace(flag, '_', '-');
  app.add_option_function<std::string>(
      flag, [&invocation, parameter](const std::string& value) { invocation.filters[parameter] = value; },
      meaning);
}

template <class Enum>
Enum to_enumerator(std::string_view flag, const std::string& name) {
  if (const std::optional<Enum> value = enum_named<Enum>(name)) return *value;
  std::vector<std::string> known;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto enumerator) { known.emplace_back(enumerator.name); });
  throw Error(ErrorCode::invalid_request, "{} cannot be {:?}. {}", flag, name, suggest(name, known));
}

template <class Enum>
void add_choice(CLI::App& app, const std::string& flag, Omittable<Enum>& field, const std::string& meaning) {
  app.add_option_function<std::string>(
      flag, [&field, flag](const std::string& name) { field = to_enumerator<Enum>(flag, name); }, meaning);
}

std::vector<ComputeUnits> to_compute_units(const std::vector<std::string>& names) {
  std::vector<ComputeUnits> settings;
  std::ranges::transform(names, std::back_inserter(settings), [](const std::string& name) {
    return to_enumerator<ComputeUnits>("--units or --compute-units", name);
  });
  return settings;
}

void add_engine_options(CLI::App& app, EngineOptions& options) {
  app.option_defaults()->group("Engine options");
  add_choice(app, "--reshape-frequency", options.reshape_frequency,
             "coreml: frequent, or infrequent, which can let a flexible model use the Neural Engine");
  add_choice(app, "--specialization-strategy", options.specialization_strategy,
             "coreml: standard or fast_prediction");
  app.add_flag_callback(
      "--low-precision-gpu-accumulation", [&options] { options.low_precision_gpu_accumulation = true; },
      "coreml: let the GPU add up in float16");
  add_field(app, "--threads", options.threads, "onnxruntime: the threads that share one op");
}

void add_compute_units(CLI::App& app, JobRequest& request, const std::string& meaning) {
  app.add_option_function<std::vector<std::string>>(
         "-u,--units,--compute-units",
         [&request](const auto& names) { request.compute_units = to_compute_units(names); }, meaning)
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_plan_timeout(CLI::App& app, JobRequest& request) {
  add_field(app, "--plan-timeout", request.plan_timeout_s, "Seconds that Core ML may take to make a plan");
}

// The flags of coreml-cli, which `profile` takes too.
void add_shared_profile_flags(CLI::App& app, Invocation& invocation) {
  JobRequest& request = invocation.request;
  add_compute_units(
      app, request,
      "Some of all, cpu_only, cpu_and_gpu, cpu_and_neural_engine, with commas. By default every one");
  app.add_flag("--ops", request.ops, "List the ops, slowest first");
  app.add_flag("-d,--detailed", request.detailed,
               "Like --ops, with each op's back ends and rejection messages from a private Core ML API");
  app.add_flag_callback(
      "-f,--fallback", [&request] { request.kind = JobKind::fallback; },
      "Time nothing, and say why ops are off the Neural Engine");
  add_field(app, "-n,--iterations", request.iterations, "Timed predictions in each launch");
  add_plan_timeout(app, request);
  app.add_flag("--debug", invocation.debug, "Print each stage to stderr");
}

void add_measuring_options(CLI::App& app, JobRequest& request) {
  app.option_defaults()->group("Measuring");
  add_field(app, "--engine", request.engine,
            "coreml or onnxruntime. By default the first that can run the model");
  add_field(app, "--launches", request.launches, "Warm launches for each setting, each a new process");
  add_field(app, "--budget-s", request.budget_s,
            "Seconds of timed predictions in each launch, without --iterations");
  add_field(app, "--warmup-iterations", request.warmup_iterations, "The least number of untimed predictions");
  add_field(app, "--warmup-s", request.warmup_s, "The least seconds of untimed predictions");
  app.add_flag_callback("--no-cold", [&request] { request.cold = false; }, "Do not time a cold compile");
  add_field(app, "--timeout-s", request.timeout_s, "Seconds that a job may run");
  add_field(app, "--launch-timeout-s", request.launch_timeout_s, "Seconds that one launch may take");
}

void add_input_options(CLI::App& app, Invocation& invocation) {
  app.option_defaults()->group("Inputs and outputs");
  add_field(app, "--function", invocation.request.function, "The function of a multi-function model");
  app.add_option("--shape", invocation.shapes, "A flexible input's shape, such as image=1,3,224,224")
      ->type_name("NAME=SIZES")
      ->allow_extra_args(false);
  app.add_flag("--all-shapes", invocation.all_shapes, "Measure each enumerated shape, in a job of its own")
      ->excludes("--shape");
  app.add_option("--input", invocation.inputs,
                 "An input's values: FILE.npy, a number, or a range such as 0..999")
      ->type_name("NAME=VALUES")
      ->allow_extra_args(false);
  app.add_option("--text", invocation.texts, "The text for an input of strings")
      ->type_name("NAME=TEXT")
      ->allow_extra_args(false);
  add_field(app, "--seed", invocation.request.seed, "The seed of the random inputs");
  app.add_option("--save-outputs", invocation.outputs_directory, "Write each output to DIR/<name>.npy")
      ->type_name("DIR")
      ->excludes("--no-wait");
}

void add_context_options(CLI::App& app, JobContext& context) {
  app.option_defaults()->group("History");
  add_field(app, "--project", context.project, "A group of benchmarks");
  add_field(app, "--benchmark", context.benchmark, "What is followed over time. By default the model's name");
  add_field(app, "--branch", context.branch, "The branch that made the model");
  add_field(app, "--commit", context.commit, "The commit that made the model");
  app.add_option_function<std::string>(
      "--commit-time", [&context](const std::string& text) { context.commit_time = Timestamp::parse(text); },
      "The result's place in the history, as `git show -s --format=%cI` gives it");
}

void describe_profile(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "Models, or folders of them")->required();
  add_shared_profile_flags(app, invocation);
  app.add_flag("--accuracy", invocation.request.accuracy, "Compare the outputs with those of float32");
  add_field(app, "--min-snr", invocation.request.min_snr_db,
            "The same, and exit with 3 if an output is under this many dB");
  app.add_flag("--samples", invocation.request.samples, "With --json, give each prediction's time");
  app.add_flag("--no-wait", invocation.no_wait, "Print the queued jobs and return");
  add_measuring_options(app, invocation.request);
  add_engine_options(app, invocation.request.engine_options);
  add_input_options(app, invocation);
  add_context_options(app, invocation.request.context);
}

void describe_coreml_cli(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "A model, or a folder of .mlmodelc and .mlpackage")
      ->required()
      ->expected(1);
  add_shared_profile_flags(app, invocation);
}

std::vector<Chip> to_chips(std::string name) {
  boost::algorithm::to_lower(name);
  if (name == "all") return {every_chip.begin(), every_chip.end()};
  if (const std::optional<Chip> chip = enum_named<Chip>(name)) return {*chip};
  throw Error(ErrorCode::invalid_request, "--chip cannot be {:?}. Choose from: {}, all.", name,
              fmt::join(std::views::transform(every_chip, name_of<Chip>), ", "));
}

void describe_fallback(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "Models, or folders of them. A prediction needs no weights")
      ->required();
  app.add_option_function<std::string>(
      "--chip", [&invocation](const std::string& name) { invocation.chips = to_chips(name); },
      "Predict for m1 to m5, or for all. Without a Neural Engine, the default is m4");
  app.add_flag("--predict", invocation.predict, "Predict even where Core ML could be asked");
  app.add_option("--base", invocation.base_path,
                 "An earlier model: show which causes are gone, new and unchanged");
  app.add_option("--min-ane-percent", invocation.min_ane_percent,
                 "Exit with 3 if a smaller share of the ops is on the Neural Engine")
      ->check(CLI::Range(0.0, 100.0))
      ->check([](const std::string& text) {
        return std::isnan(std::strtod(text.c_str(), nullptr)) ? "it must be a number" : "";
      });
  app.add_option("--max-cpu-ops", invocation.max_cpu_ops, "Exit with 3 if more ops are on the CPU")
      ->check(CLI::Range(0, INT32_MAX));
  app.add_flag("--ops", invocation.request.ops, "Give every cause in full, and list the ops");
  add_field(app, "--function", invocation.request.function, "The function of a multi-function model");
  add_compute_units(app, invocation.request,
                    "Where Core ML is asked: all, or by default cpu_and_neural_engine");
  add_plan_timeout(app, invocation.request);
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
  add_filter(app, invocation, "commit", "Only this commit");
  add_shared_filters(app, invocation);
  add_filter(app, invocation, "page_size", "The most jobs to list");
  add_filter(app, invocation, "page_token", "Go on where an earlier list ended");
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
}

void describe_logs(CLI::App& app, Invocation& invocation) {
  app.add_option("-n,--lines", invocation.log_lines, "How many lines")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_flag("-f,--follow", invocation.follow_log, "Go on printing as the log grows")->excludes("--json");
}

struct Command {
  const char* name;
  const char* summary;
  void (*describe)(CLI::App&, Invocation&);
  ExitStatus (*run)(const Invocation&);
};

constexpr auto commands = std::to_array<Command>({
    {"profile", "Measure compile and predict time. Ctrl-C cancels", describe_profile, run_profile},
    {"fallback", "Say why ops are off the Neural Engine, with or without a Mac", describe_fallback,
     run_fallback},
    {"coreml-cli", "Stand in for coreml-cli, with its flags and its JSON", describe_coreml_cli,
     run_coreml_cli},
    {"inspect", "Describe a model without running it", describe_inspect, run_inspect},
    {"jobs", "List jobs, newest first, or report on some", describe_jobs, run_jobs},
    {"cancel", "Cancel queued or running jobs", describe_cancel, run_cancel},
    {"history", "Show a metric over time", describe_history, run_history},
    {"doctor", "Check that the daemon's machine is fit to measure", nullptr, run_doctor},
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
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  add_commands(app, commands, add_client_options, invocation);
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
