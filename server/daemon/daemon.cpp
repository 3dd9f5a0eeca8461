#include "server/daemon/daemon.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cstdio>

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
  std::string first = first_line_of(directory.machine_name_file());
  if (!first.empty()) return first;
  write_file(directory.machine_name_file(), current + '\n');
  return current;
}

void require_tokens_for_the_network(const Settings& settings, const TokenStore& tokens) {
  if (is_loopback_address(settings.listen)) {
    if (!settings.allowed_hosts.empty() && !tokens.are_in_use())
      spdlog::warn("There are no tokens, so whoever gets through a proxy is an admin");
    return;
  }
  if (!tokens.are_in_use()) {
    throw Error(ErrorCode::invalid_request,
                "Other machines could reach {}, and there are no tokens to keep them out. First run: aneprof "
                "token create NAME --data-dir {:?}",
                settings.listen, settings.data_directory);
  }
  if (settings.tls_certificate.empty())
    spdlog::warn("Without --tls-certificate, tokens and models cross the network in the clear");
}

// The URL is last, since a client that finds it reads the others.
void tell_local_clients(const DataDirectory& directory, const Server& server, const TokenStore& tokens) {
  write_file(directory.owner_token_file(), tokens.owner_token() + '\n');
  std::filesystem::remove(directory.public_key_file());
  if (const std::string key = server.public_key(); !key.empty()) write_file(directory.public_key_file(), key);
  write_file(directory.url_file(), server.local_url() + '\n');
}

}  // namespace

void run_daemon(const Settings& settings) {
  const Limits& limits = settings.limits;
  const DataDirectory directory(settings.data_directory, settings.database_file);
  Database database(directory.database());
  TokenStore tokens(database);
  require_tokens_for_the_network(settings, tokens);
  const HostCheck hosts(settings.allowed_hosts, !is_loopback_address(settings.listen));
  const PathRoots roots(settings.path_roots, tokens);
  Leases leases;
  const BlobStore blobs(directory, leases, limits.min_free_bytes);
  ModelStore model_store(database, leases);
  const JobReader jobs(database);

  Shutdown shutdown;
  Watchers watchers;
  Metrics metrics;
  RightOfWay right_of_way(shutdown);
  const Launcher launcher({.program = settings.worker_program,
                           .scratch = directory.scratch(),
                           .max_memory_bytes = limits.max_worker_memory_bytes,
                           .right_of_way = right_of_way,
                           .metrics = metrics},
                          shutdown);
  Inspector inspector(launcher, right_of_way, limits.max_launch_s);
  const LaunchResult probed = probe(inspector, settings);
  Machine machine = probed.machine.value();
  machine.name =
      settings.machine_name.empty() ? first_host_name(directory, machine.name) : settings.machine_name;
  const CoreMlStorage coreml_storage(directory.compiled(), probed.folders);
  const AbandonedLoads abandoned_loads(settings.lock_file + ".suspect");
  ModelLibrary models(blobs, model_store, inspector, directory.scratch(), limits);
  FallbackAnalyser fallbacks(models, model_store, inspector, directory.scratch());
  ModelIntake intake(models, blobs, limits, roots, right_of_way);
  Janitor janitor({.retention = settings.retention,
                   .database = database,
                   .blobs = blobs,
                   .leases = leases,
                   .right_of_way = right_of_way,
                   .log_file = settings.log_file,
                   .backups = directory.backups()});
  const Backups backups(directory, database, blobs, janitor, right_of_way);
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
                  .metrics = metrics,
                  .scratch = directory.scratch()},
                 MachineLock(settings.lock_file), watchers, shutdown);

  const RequestRules rules(limits.max_json_depth);
  KeptAnswers kept_answers(database, tokens);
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
                    .watchers = watchers,
                    .hosts = hosts,
                    .tokens = tokens,
                    .leases = leases,
                    .right_of_way = right_of_way,
                    .janitor = janitor,
                    .backups = backups,
                    .metrics = metrics,
                    .kept_answers = kept_answers};
  Server server({.address = settings.listen,
                 .tls_certificate = settings.tls_certificate,
                 .tls_key = settings.tls_key,
                 .max_connections = limits.max_connections,
                 .client_timeout_s = limits.client_timeout_s},
                make_api(services));

  queue.start();
  janitor.start();
  spdlog::info("aneprofd {} keeps its data in {:?}", machine.aneprof_version, settings.data_directory);
  tell_local_clients(directory, server, tokens);
  fmt::print("{}{}\n", listening_announcement, server.url());
  std::fflush(stdout);
  server.run([&] { queue.stop(); });
  std::filesystem::remove(directory.url_file());
  spdlog::info("Stopped");
}

}  // namespace aneprof
