#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/protocol/daemon_address.hpp"
#include "server/runtime/limits.hpp"
#include "server/store/shared_files/shared_blobs.hpp"
#include "server/upkeep/retention.hpp"

namespace aneprof {

struct Settings {
  std::string listen{default_listen_address};
  std::string data_directory;
  // If this is empty, the database file is in the data directory.
  std::string database_file;
  // If `postgres_url` is empty, the daemon uses SQLite. Both URLs may hold passwords.
  std::string postgres_url;
  std::string copy_to_url;
  // If this is empty, the host's name is used.
  std::string machine_name;
  std::vector<std::string> labels;
  std::vector<std::string> allowed_engines;
  std::vector<std::string> tool_folders;
  std::string tools_directory;
  bool no_worker = false;
  double lease_s = 30;
  SharedFileSettings shared_files;
  std::string lock_file = "/tmp/aneprof.lock";
  // If this is empty, the log goes to stderr.
  std::string log_file;
  std::string worker_program;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> path_roots;
  std::string tls_certificate;
  std::string tls_key;
  Limits limits;
  Retention retention;
};

// Reads the flags, the environment and the config file. For --help or bad usage, prints the message and
// returns the exit status instead.
std::variant<Settings, int> read_settings(int argc, char** argv);

}  // namespace aneprof
