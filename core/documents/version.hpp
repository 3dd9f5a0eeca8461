#pragma once

#include <string>

namespace aneprof {

std::string version();

}  // namespace aneprof
