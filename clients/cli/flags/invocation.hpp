#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"

namespace aneprof {

// What the command line asks for. Each command reads only its own fields.
struct Invocation {
  ExitStatus (*command)(const Invocation&) = nullptr;
  // Empty for the local daemon.
  std::string url;
  std::string ca_file;
  std::string data_directory;
  bool json = false;
  std::string format = "text";
  // Each format, and its file.
  std::vector<std::pair<std::string, std::string>> report_files;

  std::vector<std::string> paths;
  JobRequest request;
  std::vector<std::string> inputs;
  std::vector<std::string> texts;
  std::vector<std::string> shapes;
  std::optional<std::string> outputs_directory;
  bool all_shapes = false;
  bool on_each_chip = false;
  bool no_wait = false;
  bool debug = false;

  // Empty unless --chip was given.
  std::vector<Chip> chips;
  bool predict = false;
  std::optional<std::string> base_path;
  std::optional<double> min_ane_percent;
  std::optional<std::int64_t> max_cpu_ops;

  // All but the model itself.
  BaseReference base;
  EngineOptions base_engine_options;

  std::vector<std::string> chosen_tags;
  std::vector<std::string> chosen_benchmarks;
  std::optional<std::string> base_revision;
  bool record = false;
  bool compare_unchanged = false;
  bool check_only = false;

  std::string change_id;
  Omittable<ChangeMark> mark;

  std::vector<std::string> job_ids;
  QueryParameters view;
  QueryParameters filters;

  std::string token_name;
  std::vector<std::string> token_names;
  Omittable<Scope> scope;
  std::string queue_action;
  std::optional<std::string> machine_to_forget;
  bool restore = false;
  bool list_generations = false;
  std::optional<std::string> generation;
  int keep_backups = 10;
  int keep_backup_days = 30;

  bool system_service = false;
  int log_lines = 50;
  bool follow_log = false;
};

// For --help or bad usage, which it has printed by then, it gives the exit status instead.
std::variant<Invocation, ExitStatus> read_invocation(int argc, char** argv);

}  // namespace aneprof
