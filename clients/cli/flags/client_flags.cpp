#include "clients/cli/flags/client_flags.hpp"

namespace aneprof {

void add_json_flag(CLI::App& app, ClientOptions& options) {
  app.add_flag_callback("--json", [&options] { options.json = true; }, "Print JSON");
}

void add_client_options(CLI::App& app, ClientOptions& options) {
  app.add_option("--url", options.url,
                 "The daemon's URL. By default ANEPROF_URL, or else a local daemon, which is started if none "
                 "is running");
  app.add_option(
         "--ca-file", options.ca_file,
         "The CA certificate with which to verify the daemon's TLS certificate. By default ANEPROF_CA_FILE")
      ->type_name("FILE");
  add_json_flag(app, options);
}

void add_data_directory(CLI::App& app, DataFolderOptions& options) {
  app.add_option("--data-dir", options.data_directory,
                 "The daemon's data folder. This works whether or not the daemon is running")
      ->type_name("DIR")
      ->excludes("--url");
}

}  // namespace aneprof
