#include "core/model/coreml/compiled_header.hpp"

#include <cstring>

#include "core/model/coreml/coreml_features.hpp"
#include "core/model/coreml/coreml_types.hpp"
#include "core/model/coreml/specification_reader.hpp"

namespace aneprof {
namespace {

// Apple does not document coremldata.bin. This layout is that of the public models that were surveyed.
class HeaderReader {
 public:
  explicit HeaderReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Error(ErrorCode::invalid_model, "It is cut short.");
    const std::string_view part = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return part;
  }

  template <class Number>
  Number take_number() {
    const std::string_view bytes = take(sizeof(Number));
    Number number = 0;
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }

  std::string_view take_counted() { return take(take_number<std::uint64_t>()); }

 private:
  std::string_view rest_;
};

// The header of a non-maximum-suppression stage holds the whole specification, at an unknown offset. A
// specification starts with its version field, so this tries each byte that could be that field's tag.
bool find_suppression(std::string_view bytes, CoreMlModel& model) {
  constexpr std::size_t furthest = 256;
  constexpr char version_tag = 0x08;
  for (std::size_t start = bytes.find(version_tag); start < furthest;
       start = bytes.find(version_tag, start + 1)) {
    try {
      CoreMlModel found = read_leading_specification(bytes.substr(start));
      if (!found.suppression) continue;
      model.description = std::move(found.description);
      model.suppression = found.suppression;
      return true;
    } catch (const Error&) {
      continue;
    }
  }
  return false;
}

}  // namespace

bool apply_compiled_header(std::string_view bytes, CoreMlModel& model) try {
  HeaderReader header(bytes);
  ModelDescription description = model.description;
  description.type = coreml_type_name(header.take_number<std::int32_t>());
  if (description.type == "non_maximum_suppression") return find_suppression(bytes, model);
  header.take(24);
  header.take_counted();
  description.specification_version = header.take_number<std::int32_t>();
  header.take(28);
  read_interface(header.take_counted(), description);
  if (description.outputs.empty()) return false;
  model.description = std::move(description);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace aneprof
