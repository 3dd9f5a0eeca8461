#pragma once

#include <string>

namespace aneprof {

// Expands a leading ~/, since no shell sees an agent's path, and zsh does not expand ~ after an equals sign.
std::string with_home_expanded(const std::string& path);

// Returns whether the argument is a job's id rather than a model's path.
bool names_a_job(const std::string& argument);

}  // namespace aneprof
