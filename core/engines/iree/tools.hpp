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
  // What to give pip.
  const char* packages;
  // Where among those the program is, if the command on the PATH is only a script that starts it.
  const char* program_folder = nullptr;
  bool needs_linux = false;
};

constexpr const char* iree_packages = "'iree-base-compiler[onnx]' iree-base-runtime";

constexpr Tool compiler{
    .name = "iree-compile", .packages = iree_packages, .program_folder = "iree/compiler/_mlir_libs"};
constexpr Tool printer{
    .name = "iree-opt", .packages = iree_packages, .program_folder = "iree/compiler/_mlir_libs"};
constexpr Tool benchmarker{
    .name = "iree-benchmark-module", .packages = iree_packages, .program_folder = "iree/_runtime_libs"};
constexpr Tool runner{
    .name = "iree-run-module", .packages = iree_packages, .program_folder = "iree/_runtime_libs"};
constexpr Tool onnx_importer{.name = "iree-import-onnx", .packages = iree_packages};
constexpr Tool tflite_importer{
    .name = "tosa-converter-for-tflite", .packages = "tosa-converter-for-tflite", .needs_linux = true};

// How to get it, unless it is on the PATH.
std::optional<std::string> lack_of(const Tool& tool);
// Nothing if it does not tell.
std::optional<std::string> version_of(const Tool& tool);

struct ToolRun {
  double milliseconds = 0;
  std::int64_t peak_memory_bytes = 0;
};

// A folder in which tools are run, on relative paths. It keeps a ToolRecord of them, also across launches.
class Workshop {
 public:
  explicit Workshop(std::filesystem::path folder);

  std::filesystem::path path_of(const std::string& name) const { return folder_ / name; }

  // The latest command of each step is recorded. Throws `fault` with the tool's own words.
  ToolRun run(const std::string& step, const Tool& tool, const std::vector<std::string>& arguments,
              ErrorCode fault);
  // Has the daemon keep the file for download.
  void offer(const std::string& name);

 private:
  void save_record() const;

  std::filesystem::path folder_;
  ToolRecord record_;
};

}  // namespace aneprof::iree
