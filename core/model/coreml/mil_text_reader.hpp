#pragma once

#include <filesystem>
#include <string>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Reads a program in MIL's text form, and infers as much of its interface as the text allows. `label` names
// the file in error messages.
CoreMlModel read_mil_text(const std::filesystem::path& file, const std::string& label);

}  // namespace aneprof
