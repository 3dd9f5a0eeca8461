#include "core/model/weights.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <set>
#include <utility>

#include "core/bundle/lfs_pointer.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

struct BlobRecord {
  static constexpr std::uint32_t expected_sentinel = 0xDEADBEEF;

  std::uint32_t sentinel;
  std::uint32_t data_type;
  std::uint64_t size;
  std::uint64_t data_offset;
};

std::string path_inside_model(const std::string& file) {
  constexpr std::string_view prefix = "@model_path/";
  if (!file.starts_with(prefix) || !is_plain_relative_path(file.substr(prefix.size()))) {
    throw Error(ErrorCode::invalid_model, "It asks for the weight file {:?}, which is outside the model.",
                file);
  }
  return file.substr(prefix.size());
}

std::string_view slice(std::string_view file, const std::string& name, std::uint64_t offset,
                       std::uint64_t size) {
  if (offset > file.size() || size > file.size() - offset) {
    throw Error(
        ErrorCode::incomplete_model,
        "{} is cut short: it has {} bytes, and a weight needs {} from offset {}. Copy the model again.", name,
        file.size(), size, offset);
  }
  return file.substr(offset, size);
}

void for_each_blob(const Program& program,
                   const std::function<void(const BlobLocation&, const ValueType&)>& visit) {
  const auto visit_if_blob = [&](const Constant& constant) {
    if (const auto* location = std::get_if<BlobLocation>(&constant.content)) visit(*location, constant.type);
  };
  for (const auto& [name, function] : program.functions) {
    for_each_operation(function.body,
                       [&](const Operation& operation) { for_each_constant(operation, visit_if_blob); });
  }
}

}  // namespace

Tensor tensor_of_bytes(DataType type, const Shape& shape, std::string_view bytes) {
  if (unpacked_type(type) == type) return {type, shape, std::string(bytes)};
  return unpack_bits(bytes, facts_of(type).bits, type == DataType::int4, shape);
}

std::vector<std::string> weight_files_of(const Program& program) {
  std::set<std::string> files;
  for_each_blob(program, [&](const BlobLocation& location, const ValueType&) {
    files.insert(path_inside_model(location.file));
  });
  return {files.begin(), files.end()};
}

Tensor Weights::load(const Constant& constant) {
  if (const auto* tensor = std::get_if<Tensor>(&constant.content)) return *tensor;
  const auto* location = std::get_if<BlobLocation>(&constant.content);
  if (location == nullptr) throw Error(ErrorCode::invalid_model, "A constant holds no numbers.");
  return tensor_of_bytes(constant.type.element, constant.type.shape.value_or(Shape()),
                         blob_bytes(*location, constant.type));
}

std::vector<Failure> Weights::find_problems(const Program& program) {
  std::vector<Failure> problems;
  std::set<std::string> faulty_files;
  for_each_blob(program, [&](const BlobLocation& location, const ValueType& type) {
    if (faulty_files.contains(location.file)) return;
    try {
      blob_bytes(location, type);
    } catch (const Error& error) {
      faulty_files.insert(location.file);
      problems.push_back(to_failure(error));
    }
  });
  return problems;
}

std::string_view Weights::file_bytes(const std::string& relative_path) {
  const std::filesystem::path path = directory_ / relative_path;
  if (!files_.contains(relative_path) && !std::filesystem::is_regular_file(path)) {
    throw Error(ErrorCode::incomplete_model, "{} is missing. Send the whole model, with its weights.",
                relative_path);
  }
  const std::string_view bytes = files_.try_emplace(relative_path, path).first->second.bytes();
  refuse_lfs_pointer(bytes, relative_path);
  return bytes;
}

std::string_view Weights::blob_bytes(const BlobLocation& location, const ValueType& type) {
  const std::string name = path_inside_model(location.file);
  const std::string_view file = file_bytes(name);
  BlobRecord record{};
  const std::string_view header = slice(file, name, location.offset, sizeof record);
  std::memcpy(&record, header.data(), header.size());

  const Shape shape = type.shape.value_or(Shape());
  const bool fits =
      type.element == DataType::unknown || std::cmp_equal(record.size, byte_count(type.element, shape));
  if (record.sentinel != BlobRecord::expected_sentinel || !fits) {
    throw Error(ErrorCode::invalid_model,
                "{} has no {} weight of shape {} at offset {}. It is damaged, or belongs to another model.",
                name, name_of(type.element), shape, location.offset);
  }
  return slice(file, name, record.data_offset, record.size);
}

}  // namespace aneprof
