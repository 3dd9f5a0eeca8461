#pragma once

#include <string_view>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Reads an .mlmodel file. `label` names the file in error messages.
CoreMlModel read_specification(const std::filesystem::path& file, const std::string& label);

// Reads a specification from the start of `bytes`, and ignores whatever follows it.
CoreMlModel read_leading_specification(std::string_view bytes);

}  // namespace aneprof
