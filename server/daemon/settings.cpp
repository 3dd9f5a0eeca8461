#include "server/daemon/settings.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "core/system/flag_list.hpp"
#include "core/system/platform.hpp"
#include "server/daemon/config_file.hpp"
#include "server/store/postgres/postgres_address.hpp"

namespace aneprof {
namespace {

constexpr int bad_usage = 2;
constexpr const char* retention_group = "Retention";

enum class Zero : std::uint8_t { refused, allowed };

void read_database_url(const std::string& url, Settings& settings) {
  constexpr std::string_view scheme = "sqlite://";
  if (is_postgres_url(url)) {
    settings.postgres_url = url;
  } else if (url.starts_with(scheme) && url.size() > scheme.size()) {
    settings.database_file = url.substr(scheme.size());
  } else {
    // The URL is left out of the message, since it may hold a password.
    throw CLI::ValidationError("--database", "expected sqlite://FILE or postgresql://USER@HOST/DATABASE");
  }
}

template <class Number>
void add_number(CLI::App& app, const std::string& flag, Number& value, const std::string& meaning,
                Zero zero = Zero::refused) {
  const auto is_in_range = [zero](const std::string& text) -> std::string {
    // More days or seconds than this would overflow a time.
    constexpr double longest = 1e7;
    const double number = std::strtod(text.c_str(), nullptr);
    if (std::is_floating_point_v<Number> && number > longest) return "expected at most 10000000";
    if (zero == Zero::allowed) return number >= 0 ? "" : "expected a number from 0 up";
    return number > 0 ? "" : "expected a number above 0";
  };
  CLI::Option* option =
      app.add_option(flag, value, meaning)->check(is_in_range)->type_name("N")->capture_default_str();
  if (!flag.ends_with("-bytes")) return;
  // CLI11 runs transforms in the reverse of the order in which they were added.
  option->transform(CLI::AsSizeValue(true).description(""))->transform([](const std::string& text) {
    if (text.find('.') == std::string::npos) return text;
    throw CLI::ValidationError("expected a whole number, such as 1500GB");
  });
}

void add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& values,
              const std::string& meaning) {
  const auto take = [&values](const std::vector<std::string>& given) {
    values = given;
    std::erase(values, "");
  };
  app.add_option_function<std::vector<std::string>>(flag, take, meaning)
      ->delimiter(',')
      ->type_name("A,B")
      ->default_str(values.empty() ? "" : fmt::format("{}", values));
}

void add_places(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Places");
  app.add_option("--data-dir", settings.data_directory, "Where jobs, models and history are kept")
      ->type_name("DIR");
  app.add_option_function<std::string>(
         "--database", [&](const std::string& url) { read_database_url(url, settings); },
         "The database: postgresql://USER@HOST/DATABASE to join a fleet, or sqlite://FILE for a file outside "
         "the data folder")
      ->type_name("URL");
  app.add_option("--machine", settings.machine_name,
                 "This machine's name in results. By default the host name")
      ->type_name("NAME");
  app.add_option("--lock-file", settings.lock_file,
                 "The lock file for measurements. Daemons that share it measure one at a time")
      ->type_name("FILE")
      ->capture_default_str();
  app.add_option("--log-file", settings.log_file, "Log to this file, which rotates, instead of to stderr")
      ->type_name("FILE");
  app.add_option("--worker", settings.worker_program,
                 "The worker program, which loads and runs models. By default the aneprof-worker in this "
                 "program's folder")
      ->type_name("FILE");
}

void add_engines(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Engines");
  add_list(app, "--allow-engines", settings.allowed_engines,
           "Enable engines that are off by default: ane, which uses a private API");
  add_list(app, "--tool-folders", settings.tool_folders,
           "Folders to search for IREE's tools, before the PATH");
  app.add_option("--tools-dir", settings.tools_directory,
                 "The folder in which `aneprof tools install` puts tools. By default $ANEPROF_TOOLS_DIR, or "
                 "~/.aneprof/tools")
      ->type_name("DIR");
}

void add_fleet(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Fleet");
  add_list(app, "--labels", settings.labels, "Labels by which a job can ask for this machine");
  app.add_flag("--no-worker", settings.no_worker, "Serve the API, and leave the measuring to other machines");
  add_number(app, "--lease-s", settings.lease_s,
             "If this machine sends no heartbeat for this many seconds, its job is given to another machine");
  add_number(app, "--max-cache-bytes", settings.shared_files.max_cache_bytes,
             "The maximum size of this machine's cache of the fleet's model files", Zero::allowed);
  BucketAddress& bucket = settings.shared_files.bucket;
  app.add_option("--s3-url", bucket.url, "The S3 bucket in which to keep models, as https://HOST/BUCKET")
      ->type_name("URL");
  app.add_option("--s3-region", bucket.region, "The S3 bucket's region. By default AWS_REGION, or us-east-1")
      ->type_name("NAME");
  app.add_option("--s3-access-key", bucket.access_key,
                 "The access key id for the S3 bucket. By default AWS_ACCESS_KEY_ID")
      ->type_name("ID");
  app.add_option("--s3-secret-key", bucket.secret_key,
                 "The secret key for the S3 bucket. By default AWS_SECRET_ACCESS_KEY")
      ->type_name("KEY");
  app.add_option("--copy-to", settings.copy_to_url,
                 "Copy the data folder's jobs, models, tokens and history into the PostgreSQL database at "
                 "this URL, and exit")
      ->type_name("URL")
      ->configurable(false);
}

void complete_fleet(Settings& settings) {
  if (!settings.copy_to_url.empty()) {
    if (!is_postgres_url(settings.copy_to_url))
      throw CLI::ValidationError("--copy-to", "copies from SQLite to postgresql://USER@HOST/DATABASE");
    // The settings may already name the fleet's database, but the source of the copy is SQLite.
    settings.postgres_url.clear();
  }
  if (settings.lease_s < 1) throw CLI::ValidationError("--lease-s", "expected at least 1");
  BucketAddress& bucket = settings.shared_files.bucket;
  if (bucket.url.empty()) return;
  if (settings.postgres_url.empty() && settings.copy_to_url.empty())
    throw CLI::ValidationError("--s3-url",
                               "is for a fleet, and needs --database postgresql://USER@HOST/DATABASE");
  if ((!bucket.url.starts_with("https://") && !bucket.url.starts_with("http://")) ||
      bucket.url.find_first_of("?#@") != std::string::npos)
    throw CLI::ValidationError("--s3-url", "expected https://HOST/BUCKET");
  const auto fill = [](std::string& value, const char* variable) {
    if (const char* given = std::getenv(variable); given != nullptr && value.empty()) value = given;
  };
  if (bucket.access_key.empty()) fill(bucket.session_token, "AWS_SESSION_TOKEN");
  fill(bucket.access_key, "AWS_ACCESS_KEY_ID");
  fill(bucket.secret_key, "AWS_SECRET_ACCESS_KEY");
  fill(bucket.region, "AWS_REGION");
  if (bucket.region.empty()) bucket.region = "us-east-1";
  if (bucket.access_key.empty() || bucket.secret_key.empty())
    throw CLI::ValidationError("--s3-url", "needs --s3-access-key and --s3-secret-key, or AWS's variables");
}

void add_access(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Access");
  app.add_option("--listen", settings.listen,
                 "The address to listen on. Create a token before using any address but loopback. Port 0 "
                 "picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  CLI::Option* certificate = app.add_option("--tls-certificate", settings.tls_certificate,
                                            "A PEM certificate with its chain, to serve HTTPS")
                                 ->type_name("FILE");
  certificate->needs(
      app.add_option("--tls-key", settings.tls_key, "The TLS certificate's private key, with no password")
          ->type_name("FILE")
          ->needs(certificate));
  add_list(app, "--allowed-hosts", settings.allowed_hosts,
           "Further host names by which clients may reach the daemon, such as a proxy's name");
  add_list(app, "--path-roots", settings.path_roots,
           "The folders under which a model may be submitted by path");
}

void add_limits(CLI::App& app, Limits& limits) {
  app.option_defaults()->group("Limits. A size may have a unit, such as 500MB or 2GiB");
  limits.max_worker_memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) / 4 * 3;
  add_number(app, "--max-json-bytes", limits.max_json_bytes, "The maximum size of a JSON request body");
  add_number(app, "--max-json-depth", limits.max_json_depth,
             "The maximum nesting depth of a JSON request body");
  add_number(app, "--max-import-bytes", limits.max_import_bytes, "The maximum size of one import of results");
  add_number(app, "--max-import-results", limits.max_import_results,
             "The maximum number of results in one import");
  add_number(app, "--max-model-bytes", limits.max_model_bytes,
             "The maximum size of a model, and of one upload");
  add_number(app, "--max-model-files", limits.max_model_files, "The maximum number of files in a model");
  add_number(app, "--max-queued-jobs", limits.max_queued_jobs, "The maximum number of jobs in the queue");
  add_number(app, "--max-connections", limits.max_connections, "The maximum number of open connections");
  add_number(app, "--max-subscribers", limits.max_subscribers, "The maximum number of open event streams");
  add_number(app, "--client-timeout-s", limits.client_timeout_s,
             "The maximum seconds that a client's connection may be idle or stalled");
  add_number(app, "--max-job-s", limits.max_job_s, "The maximum seconds that a job may run");
  add_number(app, "--max-launch-s", limits.max_launch_s,
             "The maximum seconds that one worker process may run");
  add_number(app, "--max-cooldown-s", limits.max_cooldown_s,
             "The maximum seconds that a job may wait for the machine to be idle and cool", Zero::allowed);
  add_number(app, "--max-worker-memory-bytes", limits.max_worker_memory_bytes,
             "The maximum memory of a worker process. By default three quarters of the machine's memory");
  add_number(app, "--min-free-bytes", limits.min_free_bytes, "The disk space that uploads must leave free",
             Zero::allowed);
}

void add_retention(CLI::App& app, Retention& retention) {
  app.option_defaults()->group(retention_group);
  add_number(app, "--keep-models-days", retention.keep_models_days,
             "How many days to keep a model after its last use", Zero::allowed);
  add_number(app, "--keep-models-bytes", retention.keep_models_bytes,
             "The maximum total size of stored models. Above it, the least recently used are deleted",
             Zero::allowed);
  add_number(app, "--keep-main-commits", retention.keep_main_commits,
             "Always keep the models of this many of each benchmark's latest commits on main, or on any "
             "branch that a suite records",
             Zero::allowed);
  add_number(app, "--keep-bases-days", retention.keep_bases_days,
             "Always keep a model for this many days after a branch last used it as its base", Zero::allowed);
  add_list(app, "--main-branches", retention.main_branches, "The branches that count as main");
  add_number(app, "--keep-details-days", retention.keep_details_days,
             "How many days to keep a job's ops, samples and events", Zero::allowed);
  add_number(app, "--keep-details-bytes", retention.keep_details_bytes,
             "The maximum total size of all jobs' ops, samples and events. Above it, the oldest are deleted",
             Zero::allowed);
  add_number(app, "--keep-logs-days", retention.keep_logs_days, "How many days to keep rotated log files",
             Zero::allowed);
  add_number(app, "--keep-logs-bytes", retention.keep_logs_bytes,
             "The maximum total size of the log and its rotated files");
  add_number(app, "--keep-unused-s", retention.keep_unused_s,
             "Clean-up never deletes anything that was used within this many seconds", Zero::allowed);
  add_number(app, "--clean-up-interval-s", retention.clean_up_interval_s,
             "The seconds between automatic clean-ups. With 0, only an admin starts a clean-up",
             Zero::allowed);
}

void parse(CLI::App& app, const Arguments& arguments) try {
  // CLI11 expects the arguments in reverse order.
  app.parse(std::vector(arguments.words().rbegin(), arguments.words().rend()));
} catch (const CLI::ParseError& error) {
  if (error.get_exit_code() == 0) throw;
  throw CLI::ValidationError(arguments.with_origin(arguments.without_secrets(error.what())));
}

void expand_paths(Settings& settings) {
  for (std::string* path :
       {&settings.data_directory, &settings.database_file, &settings.lock_file, &settings.log_file,
        &settings.worker_program, &settings.tls_certificate, &settings.tls_key}) {
    *path = with_home(*path);
  }
  std::ranges::transform(settings.path_roots, settings.path_roots.begin(), with_home);
  std::ranges::transform(settings.tool_folders, settings.tool_folders.begin(), with_home);
  if (settings.data_directory.empty()) settings.data_directory = default_data_directory();
}

}  // namespace

std::variant<Settings, int> read_settings(int argc, char** argv) {
  Settings settings{.worker_program = program_directory() / "aneprof-worker"};
  CLI::App app("Queues and measures profiles of Core ML models, and serves them over HTTP.", "aneprofd");
  app.footer("Each option is also a variable: --max-job-s is ANEPROF_MAX_JOB_S.");
  add_self_description(app);
  app.add_option("--config", "A TOML file from which to read the daemon's options")
      ->type_name("FILE")
      ->configurable(false);
  const CLI::Option* print_config =
      app.add_flag(
             "--print-config",
             "Print a TOML configuration file that lists every option, with its default and its meaning")
          ->configurable(false);
  add_places(app, settings);
  add_access(app, settings);
  add_engines(app, settings);
  add_fleet(app, settings);
  add_limits(app, settings.limits);
  add_retention(app, settings.retention);

  try {
    parse(app, Arguments(app, {argv + 1, argv + argc}));
    complete_fleet(settings);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  if (print_config->count() > 0) {
    fmt::print("{}", config_of_defaults(app));
    return 0;
  }
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group() == retention_group && option->count() > 0)
      settings.retention.given_flags.insert(option->get_name());
  }
  expand_paths(settings);
  return settings;
}

}  // namespace aneprof
