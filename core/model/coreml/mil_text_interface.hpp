#pragma once

#include <string>

#include "core/model/coreml/mil_text_values.hpp"

// These functions describe a model from its MIL text, for when no other file describes it.
namespace aneprof {

// `flexibility` is the function's FlexibleShapeInformation, which may be empty.
Signature signature_of_text(const std::string& name, const Function& function, const Literal& flexibility);

void apply_build_info(const Literal& build_info, ModelMetadata& metadata);

}  // namespace aneprof
