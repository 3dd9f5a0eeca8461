#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof::ane {

// What the compiler is given. It has at most one weight file, since macOS 27 refuses some programs with
// several. That file is named by its digest, and the text names it so. The text alone therefore tells two
// programs apart, however little of their weights the framework hashes.
struct ProgramFiles {
  std::string text;
  // By their paths in the program's folder.
  std::map<std::string, std::filesystem::path> weights;

  // A weight file that had to be made is left in `scratch`.
  static ProgramFiles of(const CoreMlModel& model, const std::filesystem::path& scratch);
  static ProgramFiles read_from(const std::filesystem::path& folder);

  // In the place of whatever is there.
  void write_to(const std::filesystem::path& folder) const;
};

}  // namespace aneprof::ane
