#include "clients/cli/flags/job_flags.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <ranges>
#include <set>

#include "clients/cli/client/accepted_gates.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "core/report/report_formats.hpp"

namespace aneprof {
namespace {

void read_machine_choice(const std::string& argument, JobRequest& request) {
  const std::size_t equals = argument.find('=');
  const std::string key = argument.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
  if (value.empty() || (key != "chip" && key != "os" && key != "label" && key != "machine")) {
    throw Error(ErrorCode::invalid_request,
                "--on takes chip=m4, os=15.2, label=NAME, machine=NAME or each-chip, and not {:?}.",
                argument);
  }
  Omittable<MachineChoice>& chosen = request.on;
  MachineChoice& choice = chosen ? *chosen : chosen.emplace();
  if (key == "label") {
    if (!choice.labels) choice.labels.emplace();
    // Commas separate labels, as in the daemon's --labels.
    for (const auto label : std::views::split(value, ',')) {
      choice.labels->emplace_back(label.begin(), label.end());
    }
    return;
  }
  Omittable<std::string>& name_or_version = key == "os" ? choice.os_version : choice.machine;
  Omittable<std::string>& field = key == "chip" ? choice.chip : name_or_version;
  if (field) throw Error(ErrorCode::invalid_request, "--on has `{}` twice, and a machine has only one.", key);
  field = value;
}

// Checks the path up front, so that a mistake is not found only after the measurement.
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

}  // namespace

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

void add_drop_in_flags(CLI::App& app, JobRequest& request, bool& debug) {
  add_compute_units(
      app, request,
      "The compute units to measure, separated by commas: all, cpu_only, cpu_and_gpu, cpu_and_neural_engine "
      "or neural_engine. By default every setting that the engine offers");
  app.add_flag_callback(
      "-f,--fallback", [&request] { request.kind = JobKind::fallback; },
      "Explain why ops are off the Neural Engine, instead of timing the model");
  app.add_flag("--debug", debug, "Print each stage to stderr");
}

void add_shape_option(CLI::App& app, std::vector<std::string>& shapes) {
  app.add_option("--shape", shapes, "A flexible input's shape, such as image=1,3,224,224")
      ->type_name("NAME=SIZES")
      ->allow_extra_args(false)
      ->group("Inputs and outputs");
}

void add_input_options(CLI::App& app, InputFlags& flags) {
  const auto add = [&app](const char* flag, std::vector<std::string>& values, const char* form,
                          const char* meaning) {
    app.add_option(flag, values, meaning)
        ->type_name(form)
        ->allow_extra_args(false)
        ->group("Inputs and outputs");
  };
  add_shape_option(app, flags.shapes);
  add("--input", flags.inputs, "NAME=VALUES",
      "An input's values: FILE.npy, a number, or a range such as 0..999");
  add("--text", flags.texts, "NAME=TEXT", "The text for a string input");
}

void add_base_input_options(CLI::App& app, InputFlags& flags) {
  const auto add = [&app](const char* flag, std::vector<std::string>& values, const char* form,
                          const char* meaning) {
    app.add_option(flag, values, meaning)
        ->type_name(form)
        ->allow_extra_args(false)
        ->group("Inputs and outputs");
  };
  add("--base-shape", flags.shapes, "NAME=SIZES",
      "The shape of an input of the base, where it differs from the candidate's");
  add("--base-input", flags.inputs, "NAME=VALUES",
      "The values of an input of the base, where they differ from the candidate's");
  add("--base-text", flags.texts, "NAME=TEXT",
      "The text for an input of the base, where it differs from the candidate's");
}

void add_accuracy_options(CLI::App& app, AccuracySources& sources) {
  app.add_option("--reference", sources.references,
                 "Where the correct outputs come from: the original model, NAME=FILE.npy for one output, a "
                 "dataset, or self for the model itself in float32")
      ->type_name("SOURCE")
      ->allow_extra_args(false)
      ->group("Inputs and outputs");
  app.add_option("--dataset", sources.dataset,
                 "A folder of real samples to check the outputs on. Each sample is a subfolder with a "
                 "NAME.npy for each input and any expected output")
      ->type_name("DIR")
      ->group("Inputs and outputs");
}

void add_machine_option(CLI::App& app, JobRequest& request, bool* on_each_chip) {
  const auto read = [&request, on_each_chip](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      if (argument != "each-chip") {
        read_machine_choice(argument, request);
      } else if (on_each_chip != nullptr) {
        *on_each_chip = true;
      } else {
        throw Error(ErrorCode::invalid_request, "--on each-chip is for `profile` and `suite`.");
      }
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--on", read,
         fmt::format(
             "Which machine runs the job: chip=m4, os=15.2, label=NAME or machine=NAME{}. It may be repeated",
             on_each_chip != nullptr ? ", or each-chip for one job on each chip" : ""))
      ->type_name("WHERE")
      ->allow_extra_args(false)
      ->group("Queue");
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
         "Treat these gates as passed, because the change is intended. Separate them with commas")
      ->type_name("GATE")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_name_option(CLI::App& app, JobRequest& request) {
  add_field(app, "--name", request.model.name, "What to call the model. By default its file's name");
}

void add_report_options(CLI::App& app, ReportOptions& options) {
  app.add_option_function<std::string>(
         "--format", [&options](const std::string& name) { options.format = report_format(name).name; },
         fmt::format("The report's format: one of {}", fmt::join(report_format_names(), ", ")))
      ->excludes("--json");
  app.add_option_function<std::vector<std::string>>(
         "--report",
         [&options](const auto& arguments) {
           std::ranges::transform(arguments, std::back_inserter(options.report_files), to_report_file);
         },
         "Also write the report to FILE, in FORMAT")
      ->type_name("FORMAT=FILE")
      ->allow_extra_args(false);
}

void add_context_options(CLI::App& app, JobContext& context) {
  app.option_defaults()->group("History");
  add_field(app, "--project", context.project,
            "The project, or group of benchmarks, that the result belongs to");
  add_field(app, "--branch", context.branch, "The branch that made the model");
  add_field(app, "--commit", context.commit, "The commit that made the model");
  app.add_option_function<std::string>(
      "--commit-time", [&context](const std::string& text) { context.commit_time = Timestamp::parse(text); },
      "The commit's time, which orders the result in the history. By default the time in the local Git "
      "repository, or else now");
  add_field(app, "--repository", context.repository,
            "The repository's web address, for the dashboard's links to commits")
      ->type_name("URL");
}

void add_benchmark_option(CLI::App& app, JobContext& context) {
  add_field(app, "--benchmark", context.benchmark,
            "The name under which the model's results are kept in the history. By default the model's name");
}

}  // namespace aneprof
