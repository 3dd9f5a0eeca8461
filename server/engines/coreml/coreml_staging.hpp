#pragma once

#include <filesystem>
#include <functional>

#include "server/jobs/facilities.hpp"

namespace aneprof {

// Gives each setting of one job a compiled model to load, compiling it at most once. Core ML's caches go by
// path, so a cold load gets a copy at a new path, and otherwise a model keeps one path from job to job.
class CoreMlStaging {
 public:
  // Runs a compile launch from a source into a folder, and returns its milliseconds.
  using Compile =
      std::function<double(const std::filesystem::path& source, const std::filesystem::path& folder)>;

  CoreMlStaging(const ModelDescription& model, bool cold, const Facilities& facilities)
      : model_(model), cold_(cold), facilities_(facilities), folder_(facilities.scratch) {}

  // `own_folder` is new, and lasts as long as the setting. A compile that failed fails every setting alike.
  std::filesystem::path place(const std::filesystem::path& own_folder, const Compile& compile,
                              Measurement& measurement);

  const Omittable<CompiledModel>& compiled() const { return compiled_; }

 private:
  std::filesystem::path find_or_make(const Compile& compile);
  std::filesystem::path make(const Compile& compile);

  const ModelDescription& model_;
  bool cold_;
  const Facilities& facilities_;
  TemporaryDirectory folder_;
  std::optional<std::filesystem::path> ready_;
  std::exception_ptr fault_;
  std::optional<double> compile_ms_;
  Omittable<CompiledModel> compiled_;
};

}  // namespace aneprof
