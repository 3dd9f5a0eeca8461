#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// Renders the checks, each with its advice.
std::string diagnosis_text(const Diagnosis& diagnosis);

}  // namespace aneprof
