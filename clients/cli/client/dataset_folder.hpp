#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// Holds the .npy files of one real sample, by the names of the model's inputs and outputs.
struct LocalSample {
  std::string name;
  std::map<std::string, std::filesystem::path> inputs;
  std::map<std::string, std::filesystem::path> outputs;
};

// A sample is a folder of NAME.npy files, which may be sorted into `inputs` and `outputs`. A dataset is one
// such folder, or a folder of them. Throws, and names the file, if one is not for the model.
std::vector<LocalSample> read_dataset(const std::filesystem::path& folder, const Signature& signature);

}  // namespace aneprof
