#include "server/daemon/daemon.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <fstream>

#include "core/system/files.hpp"
#include "server/api/router.hpp"
#include "server/http/server.hpp"

namespace aneprof {
namespace {

LaunchResult probe(Inspector& inspector, const Settings& settings) try {
  return inspector.probe();
} catch (const LaunchError& error) {
  throw Error(error.code(), "{:?} does not work: {}", settings.worker_program, error.detail_with_stderr());
}

// A Mac takes its name from the network, and each change would split its history.
std::string first_host_name(const DataDirectory& directory, const std::string& current) {
  std::string first;
  std::getline(std::ifstream(directory.machine_name_file()), first);
  if (!first.empty()) return first;
  write_file(directory.machine_name_file(), current + '\n');
  return current;
}

}  // namespace

void run_daemon(const Settings& settings) {
  const Limits& limits = settings.limits;
  const DataDirectory directory(settings.data_directory);
  Database database(settings.database_file.empty() ? directory.database().string() : settings.database_file);
  const BlobStore blobs(directory);
  ModelStore model_store(database);
  const JobReader jobs(database);

  Shutdown shutdown;
  Watchers watchers;
  const Launcher launcher(settings.worker_program, directory.scratch(), shutdown);
  Inspector inspector(launcher, limits.max_launch_s);
  const LaunchResult probed = probe(inspector, settings);
  Machine machine = probed.machine.value();
  machine.name =
      settings.machine_name.empty() ? first_host_name(directory, machine.name) : settings.machine_name;
  const CoreMlStorage coreml_storage(directory.compiled(), probed.folders);
  const AbandonedLoads abandoned_loads(settings.lock_file + ".suspect");
  ModelLibrary models(blobs, model_store, inspector, directory.scratch(), limits);
  FallbackAnalyser fallbacks(models, model_store, inspector, directory.scratch());
  ModelIntake intake(models, blobs, limits, shutdown);
  JobQueue queue(database,
                 {.limits = limits,
                  .machine = machine,
                  .blobs = blobs,
                  .models = models,
                  .intake = intake,
                  .inspector = inspector,
                  .fallbacks = fallbacks,
                  .launcher = launcher,
                  .coreml_storage = coreml_storage,
                  .abandoned_loads = abandoned_loads,
                  .scratch = directory.scratch()},
                 MachineLock(settings.lock_file), watchers, shutdown);

  const RequestRules rules(limits.max_json_depth);
  Services services{.limits = limits,
                    .rules = rules,
                    .machine = machine,
                    .database = database,
                    .blobs = blobs,
                    .models = models,
                    .intake = intake,
                    .fallbacks = fallbacks,
                    .jobs = jobs,
                    .queue = queue,
                    .watchers = watchers};
  Server server(settings.listen, limits.max_connections, make_api(services));

  queue.start();
  spdlog::info("aneprofd {} keeps its data in {:?}", machine.aneprof_version, settings.data_directory);
  write_file(directory.url_file(), server.url() + '\n');
  fmt::print("{}{}\n", listening_announcement, server.url());
  std::fflush(stdout);
  server.run([&] { queue.stop(); });
  std::filesystem::remove(directory.url_file());
  spdlog::info("Stopped");
}

}  // namespace aneprof
