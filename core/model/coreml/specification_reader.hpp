#pragma once

#include <string_view>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Reads an .mlmodel file. `label` is what errors call it.
CoreMlModel read_specification(const std::filesystem::path& file, const std::string& label);

// The same from bytes that may go on after the model.
CoreMlModel read_leading_specification(std::string_view bytes);

}  // namespace aneprof
