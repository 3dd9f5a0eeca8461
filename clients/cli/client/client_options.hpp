#pragma once

#include <string>
#include <vector>

namespace aneprof {

// Every command takes these options: where the daemon is, and whether to print JSON.
struct ClientOptions {
  // An empty URL means the local daemon.
  std::string url;
  std::string ca_file;
  bool json = false;
};

// These options are for commands that also work on a data folder whose daemon is not running.
struct DataFolderOptions : ClientOptions {
  std::string data_directory;
};

// These options are for commands that report on jobs.
struct ReportOptions : ClientOptions {
  std::string format = "text";
  // Each pair is a report format and the file to write that report to.
  std::vector<std::pair<std::string, std::string>> report_files;
};

}  // namespace aneprof
