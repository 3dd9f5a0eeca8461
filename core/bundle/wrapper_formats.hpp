#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model_format.hpp"

namespace aneprof {

// Holds one Core ML model from another runtime's program.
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

// Describes a file of another runtime that has Core ML models inside it.
struct WrapperFormat {
  std::string_view extension;
  // Throws invalid_model if the file is damaged, unsupported_model if it holds no Core ML, and too_large if
  // it holds more than `most_files` files in all.
  std::vector<CoreMlPartition> (*read)(std::string_view file, std::size_t most_files);
};

// `./dev docs` writes the lists of the Python client and the dashboard from this table.
std::span<const WrapperFormat> wrapper_formats();
// Returns null for a file of any other kind.
const WrapperFormat* wrapper_format_of(const std::string& file_name);

}  // namespace aneprof
