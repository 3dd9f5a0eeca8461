#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof::ane {

// Holds the compiler's input. There is at most one weight file, since macOS 27 refuses some programs with
// several. That file is named by its digest, and the text refers to it by that name. The text alone therefore
// tells two programs apart, however little of their weights the framework hashes.
struct ProgramFiles {
  std::string text;
  // Maps each weight file's path within the program's folder to the file that holds its data.
  std::map<std::string, std::filesystem::path> weights;

  // If the weights have to be packed into a new file, that file is left in `scratch`.
  static ProgramFiles of(const CoreMlModel& model, const std::filesystem::path& scratch);
  static ProgramFiles read_from(const std::filesystem::path& folder);

  // Replaces any existing contents of `folder`.
  void write_to(const std::filesystem::path& folder) const;
};

}  // namespace aneprof::ane
