#pragma once

#include "core/documents/model.hpp"

namespace aneprof {

namespace coreml_format {
class Interface;
}

// Fills in a Core ML model's metadata, functions, inputs, outputs and states.
void read_interface(const coreml_format::Interface& message, ModelDescription& description);

}  // namespace aneprof
