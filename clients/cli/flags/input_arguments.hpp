#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

struct InputArguments {
  std::map<std::string, InputSource> generated;
  std::map<std::string, std::filesystem::path> files;
};

// Each argument is NAME=FILE.npy, NAME=NUMBER or NAME=LOW..HIGH, and each of `texts` is NAME=TEXT.
InputArguments parse_inputs(const std::vector<std::string>& arguments, const std::vector<std::string>& texts);
// Each argument is like NAME=1,3,224,224. An x may stand for the commas, and brackets may enclose the sizes.
std::map<std::string, Shape> parse_shapes(const std::vector<std::string>& arguments);

// Expands a leading ~/, since no shell sees an agent's path, and zsh does not expand ~ after an equals sign.
std::string with_home_expanded(const std::string& path);

// Returns whether the argument is a job's id rather than a model's path.
bool names_a_job(const std::string& argument);

}  // namespace aneprof
