#pragma once

#include <string>

namespace aneprof {

std::string new_uuid();

}  // namespace aneprof
