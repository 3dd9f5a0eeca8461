#include "core/model/graph/weights.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <set>
#include <utility>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/descriptor.hpp"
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

// The file's header, each record and each blob's data start at a multiple of this.
constexpr std::uint64_t blob_alignment = 64;

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Tensor transposed_halves(const Tensor& matrix) {
  const Shape sizes = without_ones(matrix.shape());
  if (sizes.size() < 2) return matrix;
  std::string bytes(matrix.bytes().size(), '\0');
  for (std::int64_t row = 0; row < sizes[0]; ++row) {
    for (std::int64_t column = 0; column < sizes[1]; ++column) {
      std::memcpy(&bytes[2 * ((column * sizes[0]) + row)], &matrix.bytes()[2 * ((row * sizes[1]) + column)],
                  2);
    }
  }
  return {DataType::float16, {sizes[1], sizes[0]}, std::move(bytes)};
}

Tensor halves_of_npy(std::string_view file, const std::string& name) try {
  Tensor values = parse_npy(file);
  values.for_each_value([](double value) {
    if (!std::isinf(value) && !std::isnan(value) && !can_hold(DataType::float16, value))
      throw Error(ErrorCode::invalid_model, "It holds {}, which is too large for float16.", value);
  });
  return std::move(values).converted_to(DataType::float16);
} catch (const Error& error) {
  throw Error(ErrorCode::invalid_model, "{}: {}", name, error.what());
}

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

bool is_npy_name(const std::string& file) {
  return boost::algorithm::iends_with(file, ".npy");
}

Tensor Weights::load(const Constant& constant) {
  if (const auto* tensor = std::get_if<Tensor>(&constant.content)) return *tensor;
  const auto* location = std::get_if<BlobLocation>(&constant.content);
  if (location == nullptr) throw Error(ErrorCode::invalid_model, "A constant holds no numbers.");
  if (is_npy_name(location->file)) return npy_values(*location, constant.type, false);
  return tensor_of_bytes(constant.type.element, constant.type.shape.value_or(Shape()),
                         blob_bytes(*location, constant.type));
}

std::string_view Weights::stored_bytes(const Constant& constant) {
  if (const auto* tensor = std::get_if<Tensor>(&constant.content)) return tensor->bytes();
  const auto* location = std::get_if<BlobLocation>(&constant.content);
  if (location == nullptr) return {};
  return is_npy_name(location->file) ? file_bytes(path_inside_model(location->file))
                                     : blob_bytes(*location, constant.type);
}

std::vector<Failure> Weights::find_problems(const Program& program) {
  std::vector<Failure> problems;
  std::set<std::string> faulty_files;
  for_each_blob(program, [&](const BlobLocation& location, const ValueType& type) {
    if (faulty_files.contains(location.file)) return;
    try {
      if (is_npy_name(location.file)) {
        npy_values(location, type, true);
      } else {
        blob_bytes(location, type);
      }
    } catch (const Error& error) {
      faulty_files.insert(location.file);
      problems.push_back(to_failure(error));
    }
  });
  return problems;
}

Weights::Offsets Weights::pack(const Program& program, const std::filesystem::path& file) {
  constexpr std::uint32_t version = 2;
  constexpr std::uint32_t float16_code = 1;
  std::map<Offsets::key_type, ValueType> blobs;
  for_each_blob(program, [&](const BlobLocation& location, const ValueType& type) {
    blobs.try_emplace({location.file, location.offset}, type);
  });
  const Descriptor packed = Descriptor::open(file, O_WRONLY | O_CREAT | O_EXCL);
  std::uint64_t size = 0;
  const auto write_aligned = [&](std::string_view bytes) {
    const std::string padding((blob_alignment - (bytes.size() % blob_alignment)) % blob_alignment, '\0');
    packed.write_all(bytes);
    packed.write_all(padding);
    size += bytes.size() + padding.size();
  };
  const std::array count_and_version = {static_cast<std::uint32_t>(blobs.size()), version};
  write_aligned({reinterpret_cast<const char*>(count_and_version.data()), sizeof count_and_version});

  Offsets offsets;
  for (const auto& [place, type] : blobs) {
    const BlobLocation location{.file = place.first, .offset = place.second};
    const std::optional<Tensor> made =
        is_npy_name(location.file) ? std::optional(npy_values(location, type, false)) : std::nullopt;
    const std::string_view bytes = made ? std::string_view(made->bytes()) : blob_bytes(location, type);
    BlobRecord record{
        .sentinel = BlobRecord::expected_sentinel, .data_type = float16_code, .size = bytes.size()};
    // A record has more fields than we read, such as the padding of values that are not whole bytes.
    std::string header(
        made ? "" : file_bytes(path_inside_model(location.file)).substr(location.offset, blob_alignment));
    if (!made) std::memcpy(&record, header.data(), sizeof record);
    header.resize(blob_alignment);
    record.data_offset = size + blob_alignment;
    std::memcpy(header.data(), &record, sizeof record);
    offsets[place] = size;
    write_aligned(header);
    write_aligned(bytes);
  }
  return offsets;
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

Tensor Weights::npy_values(const BlobLocation& location, const ValueType& type, bool in_either_order) {
  const std::string name = path_inside_model(location.file);
  if (type.element != DataType::float16 || location.offset != blob_alignment) {
    throw Error(ErrorCode::invalid_model, "{} becomes one blob, so its constant must be fp16, at offset {}.",
                name, blob_alignment);
  }
  const Tensor values = halves_of_npy(file_bytes(name), name);
  const Shape shape = type.shape.value_or(Shape());
  const Shape given = without_ones(values.shape());
  const bool fits_as_it_is = given == without_ones(shape);
  const bool fits_transposed =
      given.size() <= 2 && Shape(given.rbegin(), given.rend()) == without_ones(shape);
  const bool transposes = in_either_order ? !fits_as_it_is : std::ranges::count(transposed_, name) > 0;
  if (transposes && !in_either_order && fits_as_it_is && !fits_transposed) {
    throw Error(ErrorCode::invalid_model,
                "{} fits the program as it is, and would not if its two axes that are longer than 1 were "
                "swapped. Leave it out of `transpose`.",
                name);
  }
  if (!(transposes ? fits_transposed : fits_as_it_is)) {
    throw Error(ErrorCode::invalid_model, "{} has the shape {}, and the program wants {}.{}", name,
                values.shape(), shape,
                fits_transposed ? " Name it with `engine_options.transpose` (--transpose)." : "");
  }
  return {DataType::float16, shape, (transposes ? transposed_halves(values) : values).bytes()};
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
