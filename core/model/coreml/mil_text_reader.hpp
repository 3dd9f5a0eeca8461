#pragma once

#include <filesystem>
#include <string>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Reads a program in MIL's text form, and makes what it can of its interface. `label` is what errors call the
// file.
CoreMlModel read_mil_text(const std::filesystem::path& file, const std::string& label);

}  // namespace aneprof
