#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "core/documents/machine.hpp"
#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

// Runs one of our Python packages in a tool's environment, inside the worker's process group. The package
// reads lines from stdin, and answers each with a line on descriptor 3.
class PythonProcess {
 public:
  // `files` holds the package, keyed by paths that start with its name. They are written into `folder`.
  PythonProcess(PythonTool tool, const std::map<std::string, std::string_view>& files,
                const std::filesystem::path& folder);

  // Both throw Error(worker_crashed) if Python has ended, with a message such as "was killed by SIGABRT".
  void send(std::string_view line);
  std::string receive();

 private:
  [[noreturn]] void report_end();

  Pipe requests_ = Pipe::create();
  Pipe answers_ = Pipe::create();
  ChildProcess process_;
};

}  // namespace aneprof
