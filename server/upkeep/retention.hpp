#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace aneprof {

// Says what clean-up keeps. Each member but the last is a flag of the daemon, spelled with hyphens.
struct Retention {
  double keep_models_days = 30;
  std::int64_t keep_models_bytes = std::int64_t{50} << 30;
  double keep_details_days = 90;
  std::int64_t keep_details_bytes = std::int64_t{2} << 30;
  double keep_logs_days = 30;
  std::int64_t keep_logs_bytes = std::int64_t{20} << 20;
  std::int64_t keep_main_commits = 10;
  double keep_bases_days = 14;
  std::vector<std::string> main_branches = {"main", "master"};
  // This gives a client time to send a model's other files, and then its job.
  double keep_unused_s = 3600;
  double clean_up_interval_s = 600;
  // These are the flags that were given to this daemon, and so are not at their defaults by chance.
  std::set<std::string> given_flags;
};

// The next two functions keep a daemon with default settings, as after a restore or on a fleet's new machine,
// from deleting what the lab was set up to keep.

// Returns the given settings that apply to the lab's models and jobs, by their flags.
std::map<std::string, double> settings_of_the_lab(Retention retention);
// Raises each setting that was not given to the lab's value, if that keeps more.
Retention with_settings_of_the_lab(Retention retention, const std::map<std::string, double>& lab);

// This many rotated files are kept beside the log, as aneprofd.1.log and so on.
constexpr int older_log_files = 3;

}  // namespace aneprof
