#include "clients/cli/flags/job_flags.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <regex>
#include <set>

#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/flags/accepted_gates.hpp"
#include "clients/cli/flags/engine_flags.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "core/report/report_formats.hpp"

namespace aneprof {
namespace {

template <class Enum>
std::vector<Enum> to_enumerators(std::string_view flag, const std::vector<std::string>& names) {
  std::vector<Enum> values;
  std::ranges::transform(names, std::back_inserter(values),
                         [&](const std::string& name) { return to_enumerator<Enum>(flag, name); });
  return values;
}

void add_compute_units(CLI::App& app, JobRequest& request, const std::string& meaning) {
  app.add_option_function<std::vector<std::string>>(
         "-u,--units,--compute-units",
         [&request](const auto& names) {
           request.compute_units = to_enumerators<ComputeUnits>("--units or --compute-units", names);
         },
         meaning)
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_plan_timeout(CLI::App& app, JobRequest& request) {
  add_field(app, "--plan-timeout", request.plan_timeout_s, "Seconds that Core ML may take to make a plan");
}

// The flags of coreml-cli, which `profile` takes too.
void add_shared_profile_flags(CLI::App& app, Invocation& invocation) {
  JobRequest& request = invocation.request;
  add_compute_units(app, request,
                    "Some of all, cpu_only, cpu_and_gpu, cpu_and_neural_engine, neural_engine, with commas. "
                    "By default all that the engine has");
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
            "coreml, onnxruntime, ane or iree. By default the first that can run the model");
  add_field(app, "--budget-s", request.budget_s,
            "Seconds of timed predictions in each launch, without --iterations");
  add_field(app, "--warmup-iterations", request.warmup_iterations, "The least number of untimed predictions");
  add_field(app, "--warmup-s", request.warmup_s, "The least seconds of untimed predictions");
  add_field(app, "--cooldown-s", request.cooldown_s, "Seconds that the job may wait for a quiet machine");
  add_field(app, "--timeout-s", request.timeout_s, "Seconds that a job may run");
  add_field(app, "--launch-timeout-s", request.launch_timeout_s, "Seconds that one launch may take");
}

void add_input_options(CLI::App& app, Invocation& invocation) {
  app.option_defaults()->group("Inputs and outputs");
  add_field(app, "--function", invocation.request.function, "The function of a multi-function model");
  app.add_option("--shape", invocation.shapes, "A flexible input's shape, such as image=1,3,224,224")
      ->type_name("NAME=SIZES")
      ->allow_extra_args(false);
  app.add_option("--input", invocation.inputs,
                 "An input's values: FILE.npy, a number, or a range such as 0..999")
      ->type_name("NAME=VALUES")
      ->allow_extra_args(false);
  app.add_option("--text", invocation.texts, "The text for an input of strings")
      ->type_name("NAME=TEXT")
      ->allow_extra_args(false);
  add_field(app, "--seed", invocation.request.seed, "The seed of the random inputs");
}

enum class FanOut : std::uint8_t { refused, allowed };

void add_machine_option(CLI::App& app, Invocation& invocation, FanOut fan_out) {
  const auto read = [&invocation, fan_out](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      read_machine_choice(argument, invocation);
    }
    if (invocation.on_each_chip && fan_out == FanOut::refused)
      throw Error(ErrorCode::invalid_request, "--on each-chip is for `profile` and `suite`.");
  };
  app.add_option_function<std::vector<std::string>>(
         "--on", read,
         fmt::format("Where to run: chip=m4, os=15.2, label=NAME or machine=NAME{}. It may be repeated",
                     fan_out == FanOut::allowed ? ", or each-chip" : ""))
      ->type_name("WHERE")
      ->allow_extra_args(false);
}

void add_queue_options(CLI::App& app, Invocation& invocation, FanOut fan_out) {
  JobRequest& request = invocation.request;
  app.option_defaults()->group("Queue");
  add_machine_option(app, invocation, fan_out);
  add_choice(app, "--priority", request.priority, "low, normal or high");
  add_field(app, "--supersede", request.supersede,
            "Cancel your unfinished jobs that have this key, such as a branch's name")
      ->type_name("KEY");
  add_field(app, "--submitter", request.submitter, "Without tokens, the name under which you take turns");
}

void add_context_options(CLI::App& app, JobContext& context) {
  app.option_defaults()->group("History");
  add_field(app, "--project", context.project, "A group of benchmarks");
  add_field(app, "--branch", context.branch, "The branch that made the model");
  add_field(app, "--commit", context.commit, "The commit that made the model");
  app.add_option_function<std::string>(
      "--commit-time", [&context](const std::string& text) { context.commit_time = Timestamp::parse(text); },
      "The result's place in the history. By default Git's time for a hash that it knows here, or else now");
  add_field(app, "--repository", context.repository, "Its web address, for the dashboard's links to commits")
      ->type_name("URL");
}

void add_benchmark_option(CLI::App& app, JobContext& context) {
  add_field(app, "--benchmark", context.benchmark, "What is followed over time. By default the model's name");
}

// Checked now, rather than after the measuring.
std::pair<std::string, std::string> to_report_file(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  const std::filesystem::path file = equals == std::string::npos ? "" : argument.substr(equals + 1);
  if (file.empty())
    throw Error(ErrorCode::invalid_request, "--report takes FORMAT=FILE, and not {:?}.", argument);
  if (!std::filesystem::is_directory(std::filesystem::absolute(file).parent_path()) ||
      std::filesystem::is_directory(file))
    throw Error(ErrorCode::invalid_path,
                "--report cannot write {:?}: expected a file in a folder that exists.", file.string());
  return {std::string(report_format(argument.substr(0, equals)).name), file};
}

Floor& floor_of(JobRequest& request, Metric metric) {
  return (request.floors ? *request.floors : request.floors.emplace())[name_of(metric)];
}

void set_floor(JobRequest& request, const std::string& argument) {
  static const std::regex form(R"((\w{1,40})\.(percent|absolute)=(.{1,40}))");
  std::smatch parts;
  double value = 0;
  if (!std::regex_match(argument, parts, form) || !CLI::detail::lexical_cast(parts[3].str(), value))
    throw Error(ErrorCode::invalid_request,
                "--floor takes such as size_bytes.percent=5 or warm_compile_ms.absolute=20, and not {:?}.",
                argument);
  Floor& floor = floor_of(request, to_enumerator<Metric>("--floor", parts[1]));
  (parts[2] == "percent" ? floor.percent : floor.absolute) = value;
}

void add_gate_options(CLI::App& app, JobRequest& request) {
  app.add_option_function<double>(
      "--floor-percent", [&request](double value) { floor_of(request, Metric::predict_ms).percent = value; },
      "The least change of predict time that counts. By default 2");
  app.add_option_function<double>(
      "--floor-ms", [&request](double value) { floor_of(request, Metric::predict_ms).absolute = value; },
      "The same in milliseconds. A change must pass both");
  app.add_option_function<std::vector<std::string>>(
         "--floor",
         [&request](const auto& arguments) {
           for (const std::string& argument : arguments) {
             set_floor(request, argument);
           }
         },
         "The same for any metric, such as size_bytes.percent=5 or warm_compile_ms.absolute=20")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>(
         "--gate",
         [&request](const auto& names) {
           request.gates = names == std::vector<std::string>{"none"}
                               ? std::vector<Metric>()
                               : to_enumerators<Metric>("--gate", names);
         },
         "The metrics that decide the verdict, with commas, or none. By default predict_ms")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_field(app, "--family-size", request.family_size,
            "How many comparisons are judged together with this one, itself included");
}

void add_accept_option(CLI::App& app, JobRequest& request) {
  app.add_option_function<std::vector<std::string>>(
         "--accept",
         [&request](const std::vector<std::string>& names) {
           for (const std::string& name : names) {
             if (const auto fault = fault_in_accepted_gate(name))
               throw Error(ErrorCode::invalid_request, "--accept: {}", *fault);
           }
           const std::set distinct(names.begin(), names.end());
           request.accept.emplace(distinct.begin(), distinct.end());
         },
         "Gates that pass whatever is found, because the change is intended, with commas")
      ->type_name("GATE")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_replace_option(CLI::App& app, JobRequest& request) {
  app.add_flag_callback(
      "--replace", [&request] { request.replace = true; },
      "Record this model in the place of another that is recorded at this commit");
}

void add_name_option(CLI::App& app, JobRequest& request) {
  add_field(app, "--name", request.model.name, "What to call the model. By default its file's name");
}

std::vector<Chip> to_chips(std::string name) {
  boost::algorithm::to_lower(name);
  if (name == "all") return {every_chip.begin(), every_chip.end()};
  if (const std::optional<Chip> chip = enum_named<Chip>(name)) return {*chip};
  throw Error(ErrorCode::invalid_request, "--chip cannot be {:?}. Choose from: {}, all.", name,
              fmt::join(std::views::transform(every_chip, name_of<Chip>), ", "));
}

}  // namespace

void describe_profile(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "Models, or folders of them")->required();
  add_shared_profile_flags(app, invocation);
  app.add_flag("--accuracy", invocation.request.accuracy, "Compare the outputs with those of float32");
  add_field(app, "--min-snr", invocation.request.min_snr_db,
            "The same, and exit with 3 if an output is under this many dB");
  app.add_flag("--samples", invocation.request.samples, "With --json, give each prediction's time");
  app.add_flag("--no-wait", invocation.no_wait, "Print the queued jobs and return");
  add_report_options(app, invocation);
  JobRequest& request = invocation.request;
  add_measuring_options(app, request);
  add_field(app, "--launches", request.launches, "Warm launches for each setting, each a new process");
  app.add_flag_callback("--no-cold", [&request] { request.cold = false; }, "Do not time a cold compile");
  add_engine_options(app, request.engine_options);
  add_input_options(app, invocation);
  app.add_flag("--all-shapes", invocation.all_shapes, "Measure each enumerated shape, in a job of its own")
      ->excludes("--shape");
  app.add_option("--save-outputs", invocation.outputs_directory, "Write each output to DIR/<name>.npy")
      ->type_name("DIR")
      ->excludes("--no-wait");
  add_queue_options(app, invocation, FanOut::allowed);
  add_context_options(app, invocation.request.context);
  add_benchmark_option(app, invocation.request.context);
  add_name_option(app, request);
  add_replace_option(app, request);
}

void describe_coreml_cli(CLI::App& app, Invocation& invocation) {
  app.add_option("path", invocation.paths, "A model, or a folder of .mlmodelc and .mlpackage")
      ->required()
      ->expected(1);
  add_shared_profile_flags(app, invocation);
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
  add_name_option(app, invocation.request);
  add_machine_option(app, invocation, FanOut::refused);
}

void describe_doctor(CLI::App& app, Invocation& invocation) {
  add_machine_option(app, invocation, FanOut::refused);
}

void describe_compare(CLI::App& app, Invocation& invocation) {
  JobRequest& request = invocation.request;
  app.add_option("base-and-candidate", invocation.paths, "Two models, or the ids of two stored jobs")
      ->required()
      ->expected(2);
  add_field(app, "--pairs", request.pairs, "Pairs of fresh processes");
  app.add_flag_callback(
      "--no-interleave", [&request] { request.interleave = false; },
      "Run a pair's processes one after the other");
  add_gate_options(app, request);
  add_accept_option(app, request);
  app.add_flag("--accuracy", request.accuracy, "Also compare the candidate's outputs with the base's");
  add_compute_units(app, request, "The settings to compare, with commas. By default every one");
  add_field(app, "--base-engine", invocation.base.engine, "The base's own engine");
  add_base_engine_options(app, invocation.base_engine_options);
  app.add_option_function<std::vector<std::string>>(
         "--base-units",
         [&invocation](const auto& names) {
           invocation.base.compute_units = to_enumerators<ComputeUnits>("--base-units", names);
         },
         "The base's own setting, or one for each of the candidate's")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_report_options(app, invocation);
  add_field(app, "-n,--iterations", request.iterations, "Timed predictions in each launch");
  add_measuring_options(app, request);
  add_engine_options(app, request.engine_options);
  add_input_options(app, invocation);
  add_queue_options(app, invocation, FanOut::refused);
  add_context_options(app, request.context);
  add_benchmark_option(app, request.context);
  add_name_option(app, request);
  add_field(app, "--base-name", invocation.base.name, "What to call the base. By default its file's name");
}

void describe_suite(CLI::App& app, Invocation& invocation) {
  app.add_option("file", invocation.paths, "By default aneprof.toml, here or in a folder above")
      ->expected(0, 1);
  app.add_option("--tag", invocation.chosen_tags, "Only the benchmarks with one of these tags")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--benchmark", invocation.chosen_benchmarks, "Only this benchmark. It may be repeated")
      ->allow_extra_args(false);
  app.add_option("--base", invocation.base_revision,
                 "Compare with the merge base of this revision, on any branch");
  app.add_flag("--record", invocation.record, "Record, on any branch and whatever state the checkout is in")
      ->excludes("--base");
  add_replace_option(app, invocation.request);
  add_accept_option(app, invocation.request);
  app.add_flag("--compare-unchanged", invocation.compare_unchanged,
               "Do not skip a model that is the same as its base");
  app.add_flag("--check", invocation.check_only,
               "Only check the file and say what would be done, without a daemon. Engines, inputs and the "
               "token are not checked");
  app.add_flag("--no-wait", invocation.no_wait, "Print the queued batch and return");
  add_report_options(app, invocation);
  app.get_option("--check")->excludes("--format", "--report");
  add_queue_options(app, invocation, FanOut::allowed);
  add_context_options(app, invocation.request.context);
}

void add_report_options(CLI::App& app, Invocation& invocation) {
  app.add_option_function<std::string>(
         "--format", [&invocation](const std::string& name) { invocation.format = report_format(name).name; },
         fmt::format("One of {}", fmt::join(report_format_names(), ", ")))
      ->excludes("--json");
  app.add_option_function<std::vector<std::string>>(
         "--report",
         [&invocation](const auto& arguments) {
           std::ranges::transform(arguments, std::back_inserter(invocation.report_files), to_report_file);
         },
         "Also write the report in that format to a file")
      ->type_name("FORMAT=FILE")
      ->allow_extra_args(false);
}

}  // namespace aneprof
