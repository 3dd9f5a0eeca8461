#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// The checks, each with its advice.
std::string diagnosis_text(const Diagnosis& diagnosis);

}  // namespace aneprof
