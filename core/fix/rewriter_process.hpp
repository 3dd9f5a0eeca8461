#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/documents/fix.hpp"
#include "core/protocol/launch.hpp"
#include "core/tools/python_process.hpp"

namespace aneprof {

// Returns the Python files under core/fix, keyed by their paths.
std::map<std::string, std::string_view> rewriter_files();

struct FixedFunction {
  std::string name;
  std::string source;
  std::map<std::string, Shape> shapes;
};

// By function and op, this holds the least and the greatest value that the op gave on the samples.
using OpExtremes = std::map<std::string, std::map<std::string, std::vector<double>>>;

struct RewriteRequest {
  // With an empty module, the source is only read.
  std::string module;
  std::string source;
  std::string destination;
  // These are the findings and causes that call for the rewrite, and their ops.
  std::vector<std::string> codes;
  std::vector<std::string> flagged;
  // These ops stay in float32.
  std::vector<std::string> spared;
  std::vector<FixedFunction> functions;
  OpExtremes extremes;
  std::map<std::string, std::map<std::string, ValueHint>> hints;
  // The model's specification version may rise to this.
  int newest_version = 0;
};

struct RewriteAnswer {
  Omittable<std::string> failure;
  Omittable<std::string> declined;
  std::vector<std::string> ops;
  std::vector<std::string> limits;
  std::vector<PartRole> parts;
};

// Runs the Python package in core/fix/rewriter, inside the worker's process group.
class RewriterProcess {
 public:
  // It starts to read the model at once, while the caller does other work.
  RewriterProcess(const std::filesystem::path& folder, const std::string& model_path);

  // Throws if coremltools cannot read the model, or crashes.
  RewriteAnswer ask(const RewriteRequest& request);

 private:
  void send(const RewriteRequest& request);
  RewriteAnswer receive();

  PythonProcess process_;
  bool is_reading_ = true;
};

}  // namespace aneprof
