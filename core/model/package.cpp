#include "core/model/package.hpp"

#include <nlohmann/json.hpp>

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
    throw Error(ErrorCode::invalid_model, "It has no Manifest.json, so it is not a whole .mlpackage.");
  }
  const MappedFile manifest(package / "Manifest.json");
  refuse_lfs_pointer(manifest.bytes(), "Manifest.json");
  const std::string relative = "Data/" + root_item_path(manifest.bytes());
  if (!is_plain_relative_path(relative) || !std::filesystem::is_regular_file(package / relative)) {
    throw Error(ErrorCode::invalid_model, "Its Manifest.json names {:?}, which is not in the package.",
                relative);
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

void refuse_lfs_pointer(std::string_view bytes, std::string_view label) {
  if (!bytes.starts_with("version https://git-lfs")) return;
  throw Error(ErrorCode::incomplete_model,
              "{} is a Git LFS pointer ({} bytes), not the real file. Run `git lfs pull`.", label,
              bytes.size());
}

}  // namespace aneprof
