#pragma once

#include <string>
#include <vector>

namespace aneprof {

// What every command is told: where the daemon is, and whether to print JSON.
struct ClientOptions {
  // Empty for the local daemon.
  std::string url;
  std::string ca_file;
  bool json = false;
};

// For the commands that also work on a data folder whose daemon is not running.
struct DataFolderOptions : ClientOptions {
  std::string data_directory;
};

// For the commands that report on jobs.
struct ReportOptions : ClientOptions {
  std::string format = "text";
  // Each format, and its file.
  std::vector<std::pair<std::string, std::string>> report_files;
};

}  // namespace aneprof
