#include "server/daemon/daemon.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <cstdlib>

#include "core/json/json_text.hpp"
#include "core/system/files.hpp"
#include "core/text/suggestion.hpp"
#include "core/tools/python_tools.hpp"
#include "server/api/router.hpp"
#include "server/daemon/storage.hpp"
#include "server/fleet/fleet_lab.hpp"
#include "server/fleet/heartbeat.hpp"
#include "server/http/server.hpp"
#include "server/launch/process_launcher.hpp"
#include "server/queue/job_runner.hpp"

namespace aneprof {
namespace {

LaunchResult probe(Inspector& inspector, const Settings& settings) try {
  return inspector.probe();
} catch (const LaunchError& error) {
  throw Error(error.code(), "{:?} does not work: {}", settings.worker_program, error.detail_with_stderr());
}

// Workers inherit the changed PATH.
void put_first_on_the_path(const std::vector<std::string>& folders) {
  if (folders.empty()) return;
  std::string path;
  for (const std::string& folder : folders) {
    if (!std::filesystem::is_directory(folder))
      throw Error(ErrorCode::invalid_path, "--tool-folders names {:?}, which is no folder.", folder);
    path += std::filesystem::absolute(folder).string() + ':';
  }
  const char* usual = std::getenv("PATH");
  ::setenv("PATH", (path + (usual != nullptr ? usual : "/usr/bin:/bin")).c_str(), 1);
}

// Core ML keeps one cache per account and program name, and a daemon sweeps it while holding its lock. So a
// daemon with its own lock file, as in a test, must not share the cache. Workers inherit the variable.
void give_workers_their_own_cache(const Settings& settings, const DataDirectory& directory) {
  if (settings.lock_file == Settings().lock_file) return;
  const std::filesystem::path home = directory.engine_caches() / "coreml-home";
  std::filesystem::create_directories(home);
  ::setenv("CFFIXED_USER_HOME", home.c_str(), 0);
}

void require_known_engines(const std::vector<std::string>& allowed, const Machine& machine) {
  std::vector<std::string> names;
  std::ranges::transform(machine.engines, std::back_inserter(names), &EngineInfo::name);
  for (const std::string& name : allowed) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Error(ErrorCode::invalid_request, "--allow-engines cannot have {:?}. {}", name,
                suggest(name, names));
  }
}

// A Mac takes its name from the network, and each change would split its history, so its first name is kept.
Machine named_machine(Machine machine, const Settings& settings, const DataDirectory& directory) {
  if (!settings.machine_name.empty()) {
    machine.name = settings.machine_name;
  } else if (std::string first = first_line_of(directory.machine_name_file()); !first.empty()) {
    machine.name = std::move(first);
  } else {
    write_file(directory.machine_name_file(), machine.name + '\n');
  }
  return machine;
}

// Macs share a few default names, so a name that is taken gets a number, unless --machine chose it.
Registration join(MachineStore& machines, const Machine& machine, const Settings& settings,
                  const DataDirectory& directory) {
  const bool is_chosen = !settings.machine_name.empty();
  Registration registration{
      .machine = fleet_machine_of(machine, settings.labels), .owner = directory.id(), .session = new_uuid()};
  std::string& name = registration.machine.name;
  for (int number = 2; !machines.join(registration, {.of_itself = true, .of_a_stranger = is_chosen});
       ++number) {
    if (is_chosen)
      throw Error(ErrorCode::conflict, "A machine called {:?} is online. Choose another --machine.", name);
    name = fmt::format("{}-{}", machine.name, number);
  }
  if (name != machine.name) {
    spdlog::warn("The name {:?} is taken, so this machine is {:?}", machine.name, name);
    write_file(directory.machine_name_file(), name + '\n');
  }
  return registration;
}

void require_tokens_for_the_network(const Settings& settings, const TokenStore& tokens) {
  if (is_loopback_address(settings.listen)) {
    if (!settings.allowed_hosts.empty() && !tokens.are_in_use())
      spdlog::warn(
          "There are no tokens, so whoever gets through a proxy that runs as this account is an admin");
    return;
  }
  if (!tokens.is_one_required()) {
    throw Error(ErrorCode::invalid_request,
                "Other machines could reach {}, and there are no tokens to keep them out. First run: aneprof "
                "token create NAME --data-dir {:?}",
                settings.listen, settings.data_directory);
  }
  if (settings.tls_certificate.empty())
    spdlog::warn("Without --tls-certificate, tokens and models cross the network in the clear");
}

// The URL file is written last, because a client that finds it goes on to read the other files.
void tell_local_clients(const DataDirectory& directory, const Server& server, const TokenStore& tokens) {
  write_file(directory.owner_token_file(), tokens.owner_token() + '\n');
  std::filesystem::remove(directory.public_key_file());
  if (const std::string key = server.public_key(); !key.empty()) write_file(directory.public_key_file(), key);
  write_file(directory.url_file(), server.local_url() + '\n');
}

}  // namespace

void run_daemon(const Settings& settings) {
  const Limits& limits = settings.limits;
  put_first_on_the_path(settings.tool_folders);
  // Workers inherit the variable.
  if (!settings.tools_directory.empty())
    ::setenv("ANEPROF_TOOLS_DIR", std::filesystem::absolute(settings.tools_directory).c_str(), 1);
  const DataDirectory directory(settings.data_directory, settings.database_file);
  give_workers_their_own_cache(settings, directory);
  const std::unique_ptr<Database> opened = open_database(settings, directory);
  Database& database = *opened;
  TokenStore tokens(database);
  require_tokens_for_the_network(settings, tokens);
  const HostCheck hosts(settings.allowed_hosts, !is_loopback_address(settings.listen));
  const PathRoots roots(settings.path_roots, tokens);
  Leases leases;
  ModelStore model_store(database, leases);
  const JobReader jobs(database);

  Shutdown shutdown;
  Watchers watchers;
  Metrics metrics;
  RightOfWay right_of_way(shutdown);
  const std::unique_ptr<BlobStore> stored_files =
      open_blobs(settings, directory, database, leases, right_of_way);
  const BlobStore& blobs = *stored_files;
  FalseStarts false_starts;
  const ProcessLauncher launcher({.program = settings.worker_program,
                                  .scratch = directory.scratch(),
                                  .max_memory_bytes = limits.max_worker_memory_bytes,
                                  .right_of_way = right_of_way,
                                  .metrics = metrics,
                                  .false_starts = false_starts},
                                 shutdown);
  Inspector inspector(launcher, right_of_way, limits.max_launch_s, settings.allowed_engines);
  std::vector<ToolInfo> first_tools = list_tools();
  const LaunchResult probed = probe(inspector, settings);
  const std::unique_ptr<Lab> lab =
      open_lab(settings, directory, database, named_machine(probed.machine.value(), settings, directory));
  ToolWatch tools(*lab, inspector, std::move(first_tools));
  Machine machine = lab->own_machine();
  machine.tools = tools.tools();
  require_known_engines(settings.allowed_engines, machine);
  const EngineHosts engines({.compiled_models = directory.compiled(),
                             .lock_file = settings.lock_file,
                             .coreml_folders = probed.folders});
  const AbandonedLoads abandoned_loads(settings.lock_file + ".suspect");
  ModelLibrary models(blobs, model_store, inspector, directory.scratch(), limits);
  FallbackAnalyser fallbacks(models, model_store, inspector, directory.scratch());
  ModelDiffer differ(models, model_store, inspector, directory.scratch());
  ModelIntake intake(models, blobs, limits, roots, right_of_way, directory.scratch());
  Janitor janitor({.retention = settings.retention,
                   .database = database,
                   .blobs = blobs,
                   .leases = leases,
                   .right_of_way = right_of_way,
                   .log_file = settings.log_file,
                   .backups = directory.backups()});
  const Backups backups(directory, database, blobs, janitor, right_of_way);
  MachineStore& machines = lab->machines();
  const RequestRules rules(limits.max_json_depth);
  const auto defaults =
      from_json_text<JobRequest>(rules.check_body(R"({"model": {"path": "/"}})", "job-request.json"));
  const RecordStore records(database);
  OwnerStore owners(database);
  const BaseFinders bases(records, models, settings.retention.main_branches);
  const ModelResolver resolver(models, intake, blobs, inspector);
  const AdmissionContext admission{.limits = limits,
                                   .defaults = defaults,
                                   .lab = *lab,
                                   .engines = engines,
                                   .models = resolver,
                                   .bases = bases,
                                   .owners = owners,
                                   .fallbacks = fallbacks};
  const Workspace workspace{.models = models,
                            .blobs = blobs,
                            .scratch = directory.scratch(),
                            .engine_caches = directory.engine_caches()};
  const NeighbourFinder neighbours(database);
  const JobExecutor executor({.launcher = launcher,
                              .engines = engines,
                              .abandoned_loads = abandoned_loads,
                              .max_cooldown_s = limits.max_cooldown_s,
                              .is_on_a_mac = probed.folders.has_value()},
                             inspector, workspace, fallbacks, differ, neighbours, *lab);
  QueueNews news(database, watchers, shutdown);
  JobQueue queue(database, admission, tools, news);

  const Services services(limits, rules, directory, *lab, tools, machines, database, blobs, models, intake,
                          fallbacks, differ, jobs, queue, watchers, hosts, tokens, leases, right_of_way,
                          janitor, backups, metrics);
  Server server({.address = settings.listen,
                 .tls_certificate = settings.tls_certificate,
                 .tls_key = settings.tls_key,
                 .max_connections = limits.max_connections,
                 .client_timeout_s = limits.client_timeout_s},
                make_api(services));

  MachineLock machine_lock(settings.lock_file);
  spdlog::info("aneprofd {} keeps its data in {:?}", machine.aneprof_version, settings.data_directory);
  deliver_kept_outcome(database, directory.kept_outcome_file());
  std::optional<Registration> own;
  if (!settings.no_worker) {
    own = join(machines, machine, settings, directory);
    lab->rename_own_machine(own->machine.name);
    tools.keep_current(*own);
  }
  Heartbeat heartbeat(machines, tools, news, shutdown);
  lab->start(heartbeat);
  std::optional<JobRunner> runner;
  if (own) {
    runner.emplace(database, own->machine_session(), std::move(machine_lock),
                   JobRunner::Dependencies{.executor = executor,
                                           .inspector = inspector,
                                           .false_starts = false_starts,
                                           .lab = *lab,
                                           .tools = tools,
                                           .news = news,
                                           .metrics = metrics,
                                           .shutdown = shutdown});
    runner->start();
  }
  news.tell_of_work();
  if (const QueueState state = jobs.queue().state; state != QueueState::open)
    spdlog::warn("The queue is {}, until `aneprof queue resume`", name_of(state));
  janitor.start();
  tell_local_clients(directory, server, tokens);
  fmt::print("{}{}\n", listening_announcement, server.url());
  std::fflush(stdout);
  server.run([&] {
    runner.reset();
    heartbeat.stop();
  });
  std::filesystem::remove(directory.url_file());
  spdlog::info("Stopped");
}

}  // namespace aneprof
