#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/documents/model.hpp"

namespace aneprof {

// Sets the fields that a compiled model's metadata.json gives, and leaves the others unchanged.
void apply_compiled_metadata(const nlohmann::json& document, ModelDescription& description);

}  // namespace aneprof
