#pragma once

#include <fmt/ranges.h>

#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"
#include "core/text/shell_word.hpp"

namespace aneprof {

// Builds the command, for a POSIX shell, that runs a job again. It names stored models and inputs by their
// digests. It leaves out the branch and the commit, so that running it records nothing, and adds no point to
// a branch's history.
class ReproducingCommand {
 public:
  explicit ReproducingCommand(JobKind kind, std::string job = "")
      : kind_(kind), job_(std::move(job)), text_("aneprof " + name_of(kind)) {}

  void add(const std::string& word) { text_ += ' ' + shell_word(word); }
  // The value follows an equals sign, so that it cannot be taken for a flag.
  template <class Value>
  void set(std::string_view flag, const std::optional<Value>& value) {
    if (value) add(fmt::format("{}={}", flag, text_of(*value)));
  }

  // Adds the model, the compute units, and each field whose note in the schema gives this kind of job a flag.
  void add_request(JobRequest request, const ModelIdentity& model);
  // Adds what a timed job needs: the project, the benchmark, the engine, its options and the inputs.
  void add_timing(const JobRequest& request, const ModelIdentity& model, const JobResult& result);
  void add_inputs(const std::string& prefix, const std::map<std::string, Shape>& shapes,
                  const std::map<std::string, InputSource>& inputs);
  void add_engine_options(const std::string& prefix, const EngineOptions& options);

  const std::string& text() const { return text_; }

 private:
  void assign(const std::string& flag, const std::string& name, const std::string& value);

  template <class Value>
  static std::string text_of(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      return name_of(value);
    } else {
      return fmt::to_string(value);
    }
  }
  template <class Value>
  static std::string text_of(const std::vector<Value>& values) {
    std::string text = values.empty() ? "none" : "";
    for (const Value& value : values) {
      text += (text.empty() ? "" : ",") + text_of(value);
    }
    return text;
  }

  JobKind kind_;
  std::string job_;
  std::string text_;
};

}  // namespace aneprof
