#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>
#include <string_view>

#include "core/documents/model.hpp"

// The JSON files in a model only describe it, so missing or unexpected values in them are ignored.
namespace aneprof {

// Returns null if the file is absent or cannot be parsed. A parse failure adds a warning to `description`.
nlohmann::json read_json_if_sound(const std::filesystem::path& file, ModelDescription& description);

// Returns JSON null if there is no such member.
const nlohmann::json& member_of(const nlohmann::json& object, std::string_view key);
// Returns an empty string if the member is absent or is not a string.
std::string text_of(const nlohmann::json& object, const std::string& key);

// Sets `field` only if the member is a non-empty string.
void take_text(const nlohmann::json& object, const std::string& key, Omittable<std::string>& field);
void take_user_defined(const nlohmann::json& entries, ModelMetadata& metadata);

}  // namespace aneprof
