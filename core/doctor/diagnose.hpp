#pragma once

#include "core/doctor/evidence.hpp"

namespace aneprof {

Diagnosis diagnose(Evidence evidence);

// Replaces those folders, and then any other path outside /System, with <path>.
std::string without_paths(std::string text, const std::vector<std::string>& private_folders);

}  // namespace aneprof
