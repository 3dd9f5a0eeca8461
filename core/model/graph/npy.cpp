#include "core/model/graph/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace aneprof {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t version_bytes = 2;
constexpr std::size_t data_alignment = 64;

[[noreturn]] void refuse_npy(std::string_view reason) {
  throw Error(ErrorCode::invalid_input, "{} Save one array of numbers with numpy.save.", reason);
}

std::string_view take(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) refuse_npy("The .npy file is cut short.");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

// Returns the text after a key's colon in the header, which is a Python dictionary.
std::string_view value_after(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start =
      colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos) refuse_npy(fmt::format("The .npy header has no {}.", key));
  return header.substr(start);
}

Shape parse_shape(std::string_view text) {
  text = text.substr(0, text.find(')'));
  Shape shape;
  for (std::size_t at = 0; (at = text.find_first_of("-0123456789", at)) != std::string_view::npos;) {
    const auto [end, error] =
        std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) refuse_npy("The .npy header has an impossible shape.");
    at = end - text.data();
  }
  return shape;
}

void reverse_each_element(std::string& bytes, std::size_t element_size) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += element_size) {
    std::reverse(&bytes[offset], &bytes[offset] + element_size);
  }
}

// NumPy saves a transposed array as it lies in memory, with the first axis moving fastest.
std::string to_row_major(std::string_view bytes, const Shape& shape, std::size_t element_size) {
  std::string ordered(bytes.size(), '\0');
  for (std::size_t source = 0; source * element_size < bytes.size(); ++source) {
    std::size_t target = 0;
    std::size_t remaining = source;
    for (const std::int64_t size : shape) {
      target = (target * size) + (remaining % size);
      remaining /= size;
    }
    std::memcpy(&ordered[target * element_size], &bytes[source * element_size], element_size);
  }
  return ordered;
}

}  // namespace

Tensor parse_npy(std::string_view file) {
  if (file.starts_with("PK")) refuse_npy("The file is an .npz archive, not an .npy file.");
  if (!file.starts_with(magic)) refuse_npy("The file is not an .npy file.");
  take(file, magic.size());
  const bool short_length = take(file, version_bytes).front() == 1;
  const std::string_view length_bytes = take(file, short_length ? 2 : 4);
  std::uint32_t header_length = 0;
  std::memcpy(&header_length, length_bytes.data(), length_bytes.size());
  const std::string_view header = take(file, header_length);

  const std::string_view quoted = value_after(header, "descr");
  const std::string_view descr = quoted.substr(1, quoted.find(quoted.front(), 1) - 1);
  const DataType type = descr.size() > 1 ? data_type_from_npy(descr.substr(1)) : DataType::unknown;
  if (type == DataType::unknown) refuse_npy(fmt::format("The array's dtype is {:?}.", descr.substr(0, 16)));
  Shape shape = parse_shape(value_after(header, "shape"));

  const std::size_t element_size = facts_of(type).bits / 8;
  std::string bytes(take(file, byte_count(type, shape)));
  if (descr.front() == '>') reverse_each_element(bytes, element_size);
  if (value_after(header, "fortran_order").starts_with("True"))
    bytes = to_row_major(bytes, shape, element_size);
  return {type, std::move(shape), std::move(bytes)};
}

std::string to_npy(const Tensor& tensor) {
  const std::string_view code = facts_of(tensor.type()).npy_code;
  if (code.empty()) return to_npy(tensor.converted_to(DataType::float32));

  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                                   fmt::join(tensor.shape(), ", "), tensor.shape().size() == 1 ? "," : "");
  const std::size_t unpadded = magic.size() + version_bytes + sizeof(std::uint16_t) + header.size() + 1;
  header.append((data_alignment - (unpadded % data_alignment)) % data_alignment, ' ');
  header += '\n';

  std::string file(magic);
  file += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  return file + header + tensor.bytes();
}

}  // namespace aneprof
