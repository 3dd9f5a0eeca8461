#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model_format.hpp"

namespace aneprof {

// Holds one Core ML model from an ExecuTorch program.
struct CoreMlPartition {
  // This is the method's name, with a number if the method has several. Methods that share their weights are
  // the functions of one model, and their names are joined by "+".
  std::string name;
  ModelFormat format = ModelFormat::mlpackage;
  // The keys are plain relative paths, and the contents point into the program's file.
  std::map<std::string, std::string_view> files;
  // These sentences say what a measurement of the partition leaves out. They are empty if there is nothing.
  std::string left_out;
};

bool is_named_as_executorch(const std::string& file_name);

// Throws invalid_model if the file is damaged, unsupported_model if it holds no Core ML, and too_large if it
// holds more than `most_files` files in all.
std::vector<CoreMlPartition> read_core_ml_partitions(std::string_view file, std::size_t most_files);

}  // namespace aneprof
