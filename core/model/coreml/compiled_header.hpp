#pragma once

#include <string_view>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Sets the type and the interface from a coremldata.bin. Returns false, and changes nothing, for bytes that
// are damaged or have a layout that is not known.
bool apply_compiled_header(std::string_view bytes, CoreMlModel& model);

}  // namespace aneprof
