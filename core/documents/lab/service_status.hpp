#pragma once

#include <optional>
#include <string>
#include <vector>

namespace aneprof {

// `aneprof service … --json` prints this document.
struct ServiceStatus {
  // The kind has the same values as Machine::service.
  std::string kind;
  bool installed = false;
  bool running = false;
  std::optional<std::string> url;
  std::string definition_file;
  std::string config_file;
  std::string data_directory;
  std::string log_file;
};

struct ServiceLog {
  std::vector<std::string> lines;
};

}  // namespace aneprof
