#include "core/model/compiled_reader.hpp"

#include <coreml.pb.h>

#include <cstring>

#include "core/documents/error.hpp"
#include "core/model/coreml_features.hpp"
#include "core/model/coreml_types.hpp"
#include "core/model/package.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* header_name = "coremldata.bin";

[[noreturn]] void refuse_header() {
  throw Error(ErrorCode::invalid_model,
              "Its {} is damaged, or has a layout that aneprof does not know. Send the .mlpackage or "
              ".mlmodel that it "
              "was compiled from.",
              header_name);
}

// Apple does not document the file. This layout is that of the public models that were surveyed.
class Header {
 public:
  explicit Header(std::string_view bytes) : rest_(bytes) {
    kind_ = take_number<std::uint32_t>();
    take(24);
    take(take_number<std::uint64_t>());
    take(32);
    interface_ = take(take_number<std::uint64_t>());
  }

  int kind() const { return static_cast<int>(kind_); }
  std::string interface() const { return std::string(interface_); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) refuse_header();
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

  std::string_view rest_;
  std::uint32_t kind_ = 0;
  std::string_view interface_;
};

void require_file(const fs::path& folder, const char* name) {
  if (fs::is_regular_file(folder / name)) return;
  throw Error(ErrorCode::incomplete_model,
              "{} is missing, so it is not a whole .mlmodelc. Copy or compile it again.", name);
}

}  // namespace

ModelDescription read_compiled_model(const fs::path& folder) {
  require_file(folder, header_name);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      refuse_lfs_pointer(MappedFile(entry).bytes(), entry.path().lexically_relative(folder).native());
    }
  }
  const MappedFile file(folder / header_name);
  const Header header(file.bytes());
  coreml_format::Interface interface;
  if (!interface.ParseFromString(header.interface())) refuse_header();

  ModelDescription description{.format = ModelFormat::mlmodelc, .type = coreml_type_name(header.kind())};
  read_interface(interface, description);
  if (description.outputs.empty()) refuse_header();
  if (description.type == "ml_program") require_file(folder, "model.mil");
  return description;
}

}  // namespace aneprof
