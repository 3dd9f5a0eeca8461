#include "core/model/coreml/json_files.hpp"

#include <nlohmann/json.hpp>

#include "core/model/coreml/coreml_features.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {

nlohmann::json read_json_if_sound(const std::filesystem::path& file, ModelDescription& description) {
  if (!std::filesystem::is_regular_file(file)) return nullptr;
  nlohmann::json document = nlohmann::json::parse(MappedFile(file).bytes(), nullptr, false);
  if (!document.is_discarded()) return document;
  description.warnings.push_back(
      make_warning(WarningCode::unread_file,
                   fmt::format("{} is not whole JSON, and was passed over.", file.filename().string())));
  return nullptr;
}

const nlohmann::json& member_of(const nlohmann::json& object, std::string_view key) {
  static const nlohmann::json absent;
  return object.contains(key) ? object[key] : absent;
}

std::string text_of(const nlohmann::json& object, const std::string& key) {
  const nlohmann::json& member = member_of(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

void take_text(const nlohmann::json& object, const std::string& key, Omittable<std::string>& field) {
  if (const std::string text = text_of(object, key); !text.empty()) field = text;
}

void take_user_defined(const nlohmann::json& entries, ModelMetadata& metadata) {
  for (const auto& [key, value] : entries.items()) {
    if (value.is_string()) metadata.user_defined[key] = value.get<std::string>();
  }
  take_converter_entries(metadata);
}

}  // namespace aneprof
