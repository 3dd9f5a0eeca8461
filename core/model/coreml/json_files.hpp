#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>
#include <string_view>

#include "core/documents/model.hpp"

// The JSON files in a model only describe it, so what is missing or strange in one is passed over.
namespace aneprof {

// Null for a file that is absent. So is one that cannot be parsed, and the description then gets a warning.
nlohmann::json read_json_if_sound(const std::filesystem::path& file, ModelDescription& description);

// Null where there is no such member.
const nlohmann::json& member_of(const nlohmann::json& object, std::string_view key);
// Empty where there is no such text.
std::string text_of(const nlohmann::json& object, const std::string& key);

// Leaves the field alone unless the member is text that is not empty.
void take_text(const nlohmann::json& object, const std::string& key, Omittable<std::string>& field);
void take_user_defined(const nlohmann::json& entries, ModelMetadata& metadata);

}  // namespace aneprof
