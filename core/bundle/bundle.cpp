#include "core/bundle/bundle.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view expected_models =
    "an .mlpackage or .mlmodelc folder, an .mlmodel file or an .onnx file";

std::string without_model_extension(const std::string& file_name) {
  return format_of_name(file_name) ? fs::path(file_name).stem().string() : file_name;
}

bool has_litter(const fs::path& path) {
  return std::ranges::any_of(path, [](const fs::path& part) { return is_finder_litter(part.native()); });
}

Bundle single_file(const std::string& file_name) {
  const std::optional<ModelFormat> format = format_of_name(file_name);
  if (!format) {
    throw Error(ErrorCode::invalid_model, "{:?} is not a model: expected {}. Unpack an archive first.",
                file_name, expected_models);
  }
  if (is_folder(*format)) {
    throw Error(ErrorCode::invalid_model,
                "{:?} is one file, but an .{} is a folder. Send it by path, or as a manifest of its files.",
                file_name, name_of(*format));
  }
  return {.name = without_model_extension(file_name), .format = *format, .files = {{}}};
}

// A package may have been renamed, or be sent under a name with no extension.
std::optional<ModelFormat> format_of_root(const std::string& root_name,
                                          const std::vector<std::string>& paths) {
  const std::optional<ModelFormat> named = format_of_name(root_name);
  if (named && is_folder(*named)) return named;
  const auto has = [&](std::string_view path) { return std::ranges::find(paths, path) != paths.end(); };
  const auto in_data = [](const std::string& path) { return path.starts_with("Data/"); };
  if (has("Manifest.json") && std::ranges::any_of(paths, in_data)) return ModelFormat::mlpackage;
  if (has("coremldata.bin")) return ModelFormat::mlmodelc;
  return std::nullopt;
}

// Files under the outermost name that claims a model format belong to that model.
void add_to_owner(std::map<fs::path, Bundle>& bundles, const fs::path& path, std::size_t index) {
  fs::path location;
  for (const fs::path& part : path) {
    if (part.native().starts_with('.')) return;
    location /= part;
    const std::optional<ModelFormat> format = format_of_name(part);
    const bool is_file = location == path;
    if (!format || is_folder(*format) == is_file) continue;
    Bundle& bundle = bundles[location];
    bundle.name = without_model_extension(part);
    bundle.format = *format;
    bundle.files.push_back(
        {.path = is_file ? "" : path.lexically_relative(location).string(), .index = index});
    return;
  }
}

// Repositories often ship a compiled copy beside each package. Only Core ML can run that copy.
void drop_compiled_twins(std::map<fs::path, Bundle>& bundles) {
  std::erase_if(bundles, [&](const auto& entry) {
    return entry.second.format == ModelFormat::mlmodelc &&
           bundles.contains(fs::path(entry.first).replace_extension(".mlpackage"));
  });
}

// A name picks the history series, so two models that share one are named by their whole paths.
void make_names_distinct(std::map<fs::path, Bundle>& bundles) {
  std::map<std::string, int> uses;
  for (const auto& [location, bundle] : bundles) {
    ++uses[bundle.name];
  }
  for (auto& [location, bundle] : bundles) {
    if (uses[bundle.name] > 1) bundle.name = location.string();
  }
}

}  // namespace

bool is_finder_litter(std::string_view file_name) {
  return file_name == ".DS_Store" || file_name == "__MACOSX" || file_name.starts_with("._");
}

std::optional<ModelFormat> format_of_name(const std::string& file_name) {
  const std::string extension = boost::algorithm::to_lower_copy(fs::path(file_name).extension().string());
  return extension.empty() ? std::nullopt : enum_named<ModelFormat>(extension.substr(1));
}

std::vector<Bundle> find_bundles(const std::string& root_name, const std::vector<std::string>& paths) {
  if (paths.size() == 1 && paths.front().empty()) return {single_file(root_name)};

  const std::optional<ModelFormat> root_format = format_of_root(root_name, paths);
  std::map<fs::path, Bundle> bundles;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (has_litter(paths[index])) continue;
    if (root_format) {
      Bundle& root = bundles[""];
      root.name = without_model_extension(root_name);
      root.format = *root_format;
      root.files.push_back({.path = paths[index], .index = index});
    } else {
      add_to_owner(bundles, paths[index], index);
    }
  }
  if (bundles.empty()) {
    throw Error(ErrorCode::invalid_model, "{:?} holds no model: expected {}.", root_name, expected_models);
  }
  drop_compiled_twins(bundles);
  make_names_distinct(bundles);

  std::vector<Bundle> found;
  found.reserve(bundles.size());
  for (auto& [location, bundle] : bundles) {
    found.push_back(std::move(bundle));
  }
  return found;
}

}  // namespace aneprof
