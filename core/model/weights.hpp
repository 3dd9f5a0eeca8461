#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/model/graph.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {

// Values of under eight bits come out unpacked.
Tensor tensor_of_bytes(DataType type, const Shape& shape, std::string_view bytes);

// Relative to the model's folder.
std::vector<std::string> weight_files_of(const Program& program);

// The weight files beside a model's specification.
class Weights {
 public:
  explicit Weights(std::filesystem::path model_directory) : directory_(std::move(model_directory)) {}

  // The constant's numbers, wherever they are kept.
  Tensor load(const Constant& constant);

  // The first fault of each weight file that the program uses. Reads only the records' headers.
  std::vector<Failure> find_problems(const Program& program);

 private:
  std::string_view file_bytes(const std::string& relative_path);
  std::string_view blob_bytes(const BlobLocation& location, const ValueType& type);

  std::filesystem::path directory_;
  std::map<std::string, MappedFile> files_;
};

}  // namespace aneprof
