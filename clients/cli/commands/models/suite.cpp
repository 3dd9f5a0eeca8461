#include <algorithm>

#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/suite/run_context.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/web/download.hpp"
#include "core/gates/batch_verdict.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

struct SuiteOptions : ReportOptions {
  std::vector<std::string> paths;
  RunOptions run;
  std::vector<std::string> chosen_tags;
  std::vector<std::string> chosen_benchmarks;
  bool check_only = false;
  bool on_each_chip = false;
  bool no_wait = false;
};

void add_suite_flags(CLI::App& app, SuiteOptions& options) {
  app.add_option("file", options.paths,
                 "The suite file. By default aneprof.toml, in the current folder or a folder above it")
      ->expected(0, 1);
  app.add_option("--tag", options.chosen_tags, "Only the benchmarks with one of these tags")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--benchmark", options.chosen_benchmarks, "Only this benchmark. It may be repeated")
      ->allow_extra_args(false);
  app.add_option("--base", options.run.base_revision,
                 "Compare with the merge base of HEAD and this revision, whichever branch is checked out");
  app.add_flag("--record", options.run.record,
               "Record the results in the history, on any branch and whatever state the checkout is in")
      ->excludes("--base");
  add_accept_option(app, options.run.request);
  app.add_flag("--compare-unchanged", options.run.compare_unchanged,
               "Compare a model even if it is the same as its base, instead of skipping it");
  app.add_flag("--check", options.check_only,
               "Only validate the suite file and show what would be done, without a daemon. Engines, inputs "
               "and the token are not checked");
  app.add_flag("--no-wait", options.no_wait,
               "Print the queued batch and exit, without waiting for its results");
  add_report_options(app, options);
  app.get_option("--check")->excludes("--format", "--report");
  add_machine_option(app, options.run.request, &options.on_each_chip);
  add_request_flags(app, options.run.request, {"priority", "submitter", "supersede", "replace"});
  add_context_options(app, options.run.request.context);
}

std::filesystem::path find_suite_file(const std::vector<std::string>& given) {
  namespace fs = std::filesystem;
  constexpr const char* usual_name = "aneprof.toml";
  if (!given.empty())
    return fs::is_directory(given.front()) ? fs::path(given.front()) / usual_name : fs::path(given.front());
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / usual_name)) return (folder / usual_name).lexically_relative(fs::current_path());
  }
  throw Error(ErrorCode::invalid_path,
              "There is no {} here or in a folder above. One needs only [[benchmark]], and path = "
              "\"model.mlpackage\" on the next line.",
              usual_name);
}

std::string intention_text(const BatchRequest& batch, std::size_t count) {
  const std::string benchmarks = count_text(static_cast<std::int64_t>(count), "benchmark", "benchmarks");
  if (!batch.base_commits.empty())
    return fmt::format("Comparing {} with the merge base {}.", benchmarks,
                       commit_text(batch.base_commits.front()));
  return printable(fmt::format("Recording {}{}{}.", benchmarks,
                               batch.context.commit ? " at " + commit_text(*batch.context.commit) : "",
                               batch.context.branch ? " on " + *batch.context.branch : ""));
}

// Prints the batch as far as it is known without a daemon, so its models have paths but no ids.
void print_plan(const SuiteOptions& options, BatchRequest batch, const std::vector<Benchmark>& benchmarks) {
  Table table({Align::left, Align::left});
  for (const Benchmark& benchmark : benchmarks) {
    JobRequest& request = batch.jobs.emplace_back(benchmark.entry->request);
    request.model = {
        .path = benchmark.entry->url ? benchmark.path : std::filesystem::proximate(benchmark.path),
        .name = benchmark.name};
    request.on = options.run.request.on;
    table.add({benchmark.name, request.model.path.value()});
  }
  print_result(options.json ? to_json_text(batch) + '\n' : table.text());
}

void require_known_engines(const Suite& suite, const Machine& machine) {
  std::vector<std::string> names;
  std::ranges::transform(machine.engines, std::back_inserter(names), &EngineInfo::name);
  for (const SuiteEntry& entry : suite.entries) {
    std::vector<std::string> engines = entry.engines;
    if (entry.request.engine) engines.push_back(*entry.request.engine);
    for (const std::string& engine : engines) {
      if (std::ranges::count(names, engine) == 0)
        suite.refuse(entry.field + ".engine",
                     fmt::format("There is no engine {:?}. {}", engine, suggest(engine, names)));
    }
  }
}

ModelList upload_benchmark(DaemonClient& daemon, const Benchmark& benchmark) {
  const SuiteEntry& entry = *benchmark.entry;
  const bool is_on_the_hub = HubAddress::looks_like(entry.url.value_or(""));
  const LocalModels found =
      is_on_the_hub ? find_models({*entry.url})
                    : scan_for_models(entry.url ? cached_download(*entry.url, entry.sha256, benchmark.path)
                                                : benchmark.path);
  if (!found.archives.empty()) return upload_archive(daemon, found.archives.front());
  ModelList list;
  for (const Bundle& bundle : found.bundles) {
    list.models.push_back(upload_model(daemon, bundle, found.files));
  }
  return list;
}

// Each engine gets only its own options. An option that no engine takes is kept for the daemon to refuse.
std::vector<JobRequest> on_each_engine(const JobRequest& request, const std::vector<std::string>& engines,
                                       const Machine& machine) {
  if (engines.empty()) return {request};
  const auto options_of = [&](const std::string& engine) {
    return std::ranges::find(machine.engines, engine, &EngineInfo::name)
        ->options.value_or(std::vector<std::string>());
  };
  std::vector<std::string> strays;
  for (const auto& option : texts_of(request.engine_options)) {
    const auto takes_it = [&](const std::string& engine) {
      return std::ranges::count(options_of(engine), option.first) > 0;
    };
    if (std::ranges::none_of(engines, takes_it)) strays.push_back(option.first);
  }
  std::vector<JobRequest> jobs;
  for (const std::string& engine : engines) {
    JobRequest& job = jobs.emplace_back(request);
    job.engine = engine;
    job.engine_options = overlaid(only_those_named(request.engine_options, options_of(engine)),
                                  only_those_named(request.engine_options, strays));
  }
  return jobs;
}

// Clears `tracked` for the model, because Git knows the archive but not its contents.
void list_model_of_archive(SuiteManifest& manifest, const std::string& archive, const std::string& name) {
  ListedBenchmark model = *std::ranges::find(manifest.benchmarks, archive, &ListedBenchmark::name);
  model.name = name;
  model.tracked.reset();
  manifest.benchmarks.push_back(std::move(model));
}

// Each model of an archive that holds several is a benchmark of its own.
void add_jobs_of(const Benchmark& benchmark, const Suite& suite, const Machine& machine, DaemonClient& daemon,
                 BatchRequest& batch) {
  JobRequest request = benchmark.entry->request;
  for (const auto& [name, file] : benchmark.entry->input_files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  AccuracySources sources{.dataset = benchmark.entry->dataset, .folder = suite.folder()};
  if (benchmark.entry->reference) sources.references = {*benchmark.entry->reference};
  const ModelList list = upload_benchmark(daemon, benchmark);
  for (const ModelDescription& model : list.models) {
    add_accuracy_sources(request, sources, model, daemon);
    request.context.benchmark =
        list.models.size() == 1 && !list.refused ? benchmark.name : benchmark.name + '/' + model.name;
    request.model = {
        .id = model.id, .name = request.context.benchmark, .hub = daemon.hub_address_of_sent(model.id)};
    if (request.model.name != benchmark.name)
      list_model_of_archive(batch.suite.value(), benchmark.name, *request.model.name);
    std::ranges::move(on_each_engine(request, benchmark.entry->engines, machine),
                      std::back_inserter(batch.jobs));
  }
  for (const Failure& failure : list.refused.value_or(std::vector<Failure>())) {
    batch.missing.push_back({.benchmark = benchmark.name, .detail = failure.detail});
  }
}

std::vector<JobRequest> on_each_choice(const std::vector<JobRequest>& jobs,
                                       const std::vector<Omittable<MachineChoice>>& choices) {
  std::vector<JobRequest> placed;
  for (const JobRequest& job : jobs) {
    for (const Omittable<MachineChoice>& choice : choices) {
      placed.emplace_back(job).on = choice;
    }
  }
  return placed;
}

ExitStatus run_suite(const SuiteOptions& options) {
  const Suite suite = read_suite(find_suite_file(options.paths));
  const std::vector<Benchmark> listed = list_benchmarks(suite);
  const std::vector<Benchmark> benchmarks =
      choose_benchmarks(listed, options.chosen_tags, options.chosen_benchmarks);
  BatchRequest request = find_run_context(suite, listed, options.run);
  for (ListedBenchmark& benchmark : request.suite.value().benchmarks) {
    if (std::ranges::count(benchmarks, benchmark.name, &Benchmark::name) == 0) benchmark.left_out = true;
  }
  if (options.check_only)
    print_notice("The suite file is valid. Nothing is run now, but this is what a run would do:");
  print_notice(intention_text(request, benchmarks.size()));
  if (options.check_only) {
    print_plan(options, request, benchmarks);
    return ExitStatus::fine;
  }

  DaemonClient daemon = connect_to_daemon(options);
  const Machine machine = daemon.get_machine();
  require_known_engines(suite, machine);
  const std::vector<Omittable<MachineChoice>> choices =
      machine_choices(options.run.request, options.on_each_chip, daemon);
  for (const Benchmark& benchmark : benchmarks) {
    try {
      add_jobs_of(benchmark, suite, machine, daemon, request);
    } catch (const Error& error) {
      request.missing.push_back(
          {.benchmark = benchmark.name,
           .detail = fmt::format("{}: {}", suite.place_of(benchmark.entry->field), error.what())});
    }
  }

  request.jobs = on_each_choice(request.jobs, choices);

  if (!options.no_wait) catch_interrupts();
  Batch batch = daemon.submit_batch(request);
  const bool any_refused = std::ranges::count(batch.entries, EntryAction::refused, &BatchEntry::action) > 0;
  JobBatch jobs(daemon, any_refused ? ExitStatus::bad_input : ExitStatus::fine);
  if (!options.no_wait) {
    jobs.adopt(batch.jobs);
    jobs.wait();
    batch.jobs = jobs.jobs();
    settle(batch);
  }
  put_out_reports(options, batch, daemon);
  // With --no-wait, unfinished jobs must not affect the exit status.
  if (options.no_wait)
    std::erase_if(batch.gates, [](const Gate& gate) { return gate.name == measured_gate; });
  return worse_of(jobs.status(), status_of_gates(batch.gates));
}

}  // namespace

void add_suite_command(CommandGroup& commands) {
  commands.add("suite",
               "Run the benchmarks of an aneprof.toml: record them on the main branch, or compare them with "
               "their bases on another branch",
               run_suite, add_suite_flags);
}

}  // namespace aneprof
