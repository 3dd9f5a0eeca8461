#pragma once

#include <string_view>

#include "core/documents/model.hpp"

namespace aneprof {

// Sets the metadata, the features and the functions from Core ML's protobuf description.
void read_interface(std::string_view bytes, ModelDescription& description);

// Moves coremltools' own entries out of `user_defined`.
void take_converter_entries(ModelMetadata& metadata);

// Copies the default function's inputs, outputs and states to the top level of the description.
void adopt_default_function(ModelDescription& description);

}  // namespace aneprof
