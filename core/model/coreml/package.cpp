#include "core/model/coreml/package.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/coreml/json_files.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

std::string root_item_path(std::string_view manifest_text) {
  try {
    const auto manifest = nlohmann::json::parse(manifest_text);
    const auto& root = manifest.at("rootModelIdentifier").get_ref<const std::string&>();
    return manifest.at("itemInfoEntries").at(root).at("path").get<std::string>();
  } catch (const nlohmann::json::exception& exception) {
    throw Error(ErrorCode::invalid_model, "Its Manifest.json does not name a root model: {}",
                exception.what());
  }
}

}  // namespace

std::filesystem::path root_model_of(const std::filesystem::path& package) {
  if (!std::filesystem::is_regular_file(package / "Manifest.json")) {
    throw Error(ErrorCode::incomplete_model,
                "Manifest.json is missing, so it is not a whole .mlpackage. Copy it again.");
  }
  const MappedFile manifest(package / "Manifest.json");
  refuse_lfs_pointer(manifest.bytes(), "Manifest.json");
  const std::string relative = "Data/" + root_item_path(manifest.bytes());
  if (!is_plain_relative_path(relative) || !std::filesystem::is_regular_file(package / relative)) {
    throw Error(ErrorCode::incomplete_model,
                "{:?} is missing, though Manifest.json names it. Copy the package again.", relative);
  }
  return package / relative;
}

void restore_empty_folders(const std::filesystem::path& package) {
  const auto items = nlohmann::json::parse(read_file(package / "Manifest.json")).at("itemInfoEntries");
  for (const auto& item : items) {
    const std::filesystem::path relative = "Data/" + item.value("path", "");
    if (relative.filename() == "weights" && is_plain_relative_path(relative.native()))
      std::filesystem::create_directories(package / relative);
  }
}

void apply_edited_metadata(const std::filesystem::path& directory, ModelDescription& description) {
  const nlohmann::json edits = read_json_if_sound(directory / "Metadata.json", description);
  ModelMetadata& metadata = description.metadata;
  take_text(edits, "MLModelAuthorKey", metadata.author);
  take_text(edits, "MLModelLicenseKey", metadata.license);
  take_text(edits, "MLModelDescriptionKey", metadata.description);
  take_text(edits, "MLModelVersionStringKey", metadata.version);
  take_user_defined(member_of(edits, "MLModelCreatorDefinedKey"), metadata);

  const nlohmann::json notes = read_json_if_sound(directory / "FeatureDescriptions.json", description);
  for (const auto& [group, features] :
       {std::pair("Inputs", &description.inputs), {"Outputs", &description.outputs}}) {
    for (Feature& feature : *features) {
      take_text(member_of(member_of(notes, group), feature.name), "MLFeatureShortDescription",
                feature.description);
    }
  }
}

Error damage_of(std::string_view label, std::string_view expected, const Error& cause) {
  const std::string_view words = cause.what();
  return {cause.code(), "{} is not {}, or is damaged: {}{}", label, expected,
          words,        words.ends_with('.') ? "" : "."};
}

}  // namespace aneprof
