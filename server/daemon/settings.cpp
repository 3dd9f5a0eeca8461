#include "server/daemon/settings.hpp"

#include <CLI/CLI.hpp>

#include "core/documents/error.hpp"
#include "core/documents/version.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

constexpr int bad_usage = 2;

// Some editors open a UTF-8 file with a byte order mark, which CLI11 would take for part of the first key.
class ConfigFormat : public CLI::ConfigBase {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    for (const unsigned char byte : {0xEF, 0xBB, 0xBF}) {
      if (file.peek() == byte) file.ignore();
    }
    return ConfigBase::from_config(file);
  }
};

std::string sqlite_file_of(const std::string& url) {
  constexpr std::string_view scheme = "sqlite://";
  if (url.starts_with(scheme) && url.size() > scheme.size()) return url.substr(scheme.size());
  // The URL is left out of the message, since it may hold a password.
  throw CLI::ValidationError("--database", "expected sqlite://FILE, such as sqlite:///var/db/aneprof.db");
}

template <class Number>
void add_limit(CLI::App& app, const std::string& flag, Number& limit, const std::string& meaning) {
  const auto positive = [](const std::string& text) {
    return std::strtod(text.c_str(), nullptr) > 0 ? "" : "expected a number above 0";
  };
  app.add_option(flag, limit, meaning)
      ->check(positive)
      ->type_name("N")
      ->capture_default_str()
      ->group("Limits");
}

void add_limits(CLI::App& app, Limits& limits) {
  add_limit(app, "--max-json-bytes", limits.max_json_bytes, "The size of a JSON body");
  add_limit(app, "--max-json-depth", limits.max_json_depth, "The nesting of a JSON body");
  add_limit(app, "--max-import-bytes", limits.max_import_bytes, "The size of one import");
  add_limit(app, "--max-import-results", limits.max_import_results, "The results in one import");
  add_limit(app, "--max-model-bytes", limits.max_model_bytes, "The size of a model, and of one upload");
  add_limit(app, "--max-model-files", limits.max_model_files, "The files in a model");
  add_limit(app, "--max-queued-jobs", limits.max_queued_jobs, "The jobs that wait");
  add_limit(app, "--max-connections", limits.max_connections, "The open connections");
  add_limit(app, "--max-job-s", limits.max_job_s, "The seconds that a job may run");
  add_limit(app, "--max-launch-s", limits.max_launch_s, "The seconds that one worker process may run");
}

}  // namespace

std::variant<Settings, int> read_settings(int argc, char** argv) {
  Settings settings{.worker_program = program_directory() / "aneprof-worker"};
  CLI::App app("Queues and measures profiles of Core ML models, and serves them over HTTP.", "aneprofd");
  app.set_version_flag("--version", version());
  app.set_config("--config", "", "A TOML file of these options, such as: listen = \"127.0.0.1:7468\"")
      ->type_name("FILE");
  app.config_formatter(std::make_shared<ConfigFormat>());
  app.allow_config_extras(CLI::config_extras_mode::error);

  app.add_option("--listen", settings.listen, "A loopback address. Port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->envname("ANEPROF_LISTEN")
      ->capture_default_str();
  app.add_option("--data-dir", settings.data_directory, "Where jobs, models and history are kept")
      ->type_name("DIR")
      ->envname("ANEPROF_DATA_DIR");
  app.add_option_function<std::string>(
         "--database", [&](const std::string& url) { settings.database_file = sqlite_file_of(url); },
         "sqlite://FILE, to keep the database outside the data folder")
      ->type_name("URL");
  app.add_option("--machine", settings.machine_name, "This machine's name in results. By default the host's")
      ->type_name("NAME");
  app.add_option("--lock-file", settings.lock_file, "Daemons that share this file measure one at a time")
      ->type_name("FILE")
      ->envname("ANEPROF_LOCK_FILE")
      ->capture_default_str();
  app.add_option("--log-file", settings.log_file, "Log to this file, which rotates, instead of to stderr")
      ->type_name("FILE");
  app.add_option("--worker", settings.worker_program, "The worker. By default the one beside this program")
      ->type_name("FILE");
  add_limits(app, settings.limits);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  if (settings.data_directory.empty()) settings.data_directory = default_data_directory();
  return settings;
}

}  // namespace aneprof
