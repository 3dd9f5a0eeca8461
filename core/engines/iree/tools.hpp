#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/breakdown.hpp"
#include "core/values/error.hpp"

namespace aneprof::iree {

struct Tool {
  const char* name;
  // If the command on the PATH is only a wrapper script, this is the binary's folder within site-packages.
  const char* program_folder = nullptr;
  bool needs_linux = false;
};

constexpr Tool compiler{.name = "iree-compile", .program_folder = "iree/compiler/_mlir_libs"};
constexpr Tool printer{.name = "iree-opt", .program_folder = "iree/compiler/_mlir_libs"};
constexpr Tool benchmarker{.name = "iree-benchmark-module", .program_folder = "iree/_runtime_libs"};
constexpr Tool runner{.name = "iree-run-module", .program_folder = "iree/_runtime_libs"};
constexpr Tool onnx_importer{.name = "iree-import-onnx"};
constexpr Tool tflite_importer{.name = "tosa-converter-for-tflite", .needs_linux = true};

// Returns advice on installing the tool, or nullopt if the tool is on the PATH or among the installed tools.
std::optional<std::string> lack_of(const Tool& tool);
// Returns nullopt if the tool does not report a version.
std::optional<std::string> version_of(const Tool& tool);

struct ToolRun {
  double milliseconds = 0;
  std::int64_t peak_memory_bytes = 0;
};

// A workshop is the working directory of IREE's tools. It keeps a ToolRecord of their runs across launches.
class Workshop {
 public:
  explicit Workshop(std::filesystem::path folder);

  std::filesystem::path path_of(const std::string& name) const { return folder_ / name; }

  // Records the latest command of each step. If the tool fails, throws `fault` with the tool's own message.
  ToolRun run(const std::string& step, const Tool& tool, const std::vector<std::string>& arguments,
              ErrorCode fault);
  // Marks the file for the daemon to keep for download.
  void offer(const std::string& name);

 private:
  void save_record() const;

  std::filesystem::path folder_;
  ToolRecord record_;
};

}  // namespace aneprof::iree
