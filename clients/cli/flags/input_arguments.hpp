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
// Each name's second shape goes into the second set, and so on. A name that comes once is in every set.
std::vector<std::map<std::string, Shape>> parse_shape_sets(const std::vector<std::string>& arguments);

}  // namespace aneprof
