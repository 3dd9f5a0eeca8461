#pragma once

#include "core/doctor/evidence.hpp"

namespace aneprof {

Diagnosis diagnose(Evidence evidence);

// Replaces paths in `private_folders`, and then any other path outside /System/Library, with <path>.
std::string without_paths(std::string text, const std::vector<std::string>& private_folders);

}  // namespace aneprof
