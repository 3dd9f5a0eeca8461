#pragma once

#include <string>

namespace aneprof {

// Such as "ml_program", for the number of that kind's field in Core ML's Model message.
std::string coreml_type_name(int field_number);

}  // namespace aneprof
