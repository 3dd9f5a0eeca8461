#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/model/graph/graph.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {

// Unpacks values of under eight bits.
Tensor tensor_of_bytes(DataType type, const Shape& shape, std::string_view bytes);

// Returns paths relative to the model's folder.
std::vector<std::string> weight_files_of(const Program& program);

// A program may name a NumPy .npy file, which holds one array, in place of a weight file.
bool is_npy_name(const std::string& file);

// Reads the weight files beside a model's specification.
class Weights {
 public:
  explicit Weights(std::filesystem::path model_directory, std::vector<std::string> transposed = {})
      : directory_(std::move(model_directory)), transposed_(std::move(transposed)) {}

  // Returns the constant's numbers, whether they are inline or in a file.
  Tensor load(const Constant& constant);

  // Returns the constant's bytes as they are stored, without copying them. They last as long as this object.
  std::string_view stored_bytes(const Constant& constant);

  // Returns the first fault of each weight file that the program uses. Reads only the header of each blob.
  std::vector<Failure> find_problems(const Program& program);

  // pack() writes all of the program's weights into one new weight file. It returns each weight's new offset,
  // keyed by its original file and offset.
  using Offsets = std::map<std::pair<std::string, std::uint64_t>, std::uint64_t>;
  Offsets pack(const Program& program, const std::filesystem::path& file);

 private:
  std::string_view file_bytes(const std::string& relative_path);
  std::string_view blob_bytes(const BlobLocation& location, const ValueType& type);
  Tensor npy_values(const BlobLocation& location, const ValueType& type, bool in_either_order);

  std::filesystem::path directory_;
  std::vector<std::string> transposed_;
  std::map<std::string, MappedFile> files_;
};

}  // namespace aneprof
