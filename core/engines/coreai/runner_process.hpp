#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <string>

#include "core/system/files.hpp"
#include "core/tools/python_process.hpp"

namespace aneprof {

// Returns the Python files under core/engines/coreai, keyed by their paths.
std::map<std::string, std::string_view> coreai_runner_files();

// Runs the Python package in core/engines/coreai/runner.
class CoreAiRunner {
 public:
  // The runner's files go into a folder of its own inside `parent`.
  explicit CoreAiRunner(const std::filesystem::path& parent)
      : folder_(parent), process_(PythonTool::coreai, coreai_runner_files(), folder_.path()) {}

  const std::filesystem::path& folder() const { return folder_.path(); }

  // If the call raises an exception, this throws `fault` with the exception's words after `preface`.
  nlohmann::json call(std::string_view name, const nlohmann::json& arguments, ErrorCode fault,
                      std::string_view preface);

 private:
  TemporaryDirectory folder_;
  PythonProcess process_;
};

}  // namespace aneprof
