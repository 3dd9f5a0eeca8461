#include "core/bundle/bundle.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/bundle/foreign_formats.hpp"
#include "core/bundle/wrapper_formats.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

std::string expected_models() {
  std::vector<std::string> folders;
  std::vector<std::string> files;
  for (const ModelFormat format : every<ModelFormat>()) {
    (is_folder(format) ? folders : files).push_back('.' + name_of(format));
  }
  return fmt::format("an {} folder, or an {} file", alternatives_text(folders), alternatives_text(files));
}

std::string without_model_extension(const std::string& file_name) {
  return format_of_name(file_name) ? fs::path(file_name).stem().string() : file_name;
}

// A hidden folder, such as .git, is no part of a model.
bool is_passed_over(const fs::path& path) {
  return is_finder_litter(path.filename().native()) ||
         std::ranges::any_of(path.parent_path(), [](const fs::path& part) {
           return is_finder_litter(part.native()) || part.native().starts_with('.');
         });
}

void refuse_foreign(const std::string& path) {
  if (const std::optional<std::string> advice = advice_on_foreign(path))
    throw Error(ErrorCode::invalid_model, "{}", *advice);
}

Bundle single_file(const std::string& file_name) {
  const std::optional<ModelFormat> format = format_of_name(file_name);
  if (!format || is_folder(*format)) {
    refuse_foreign(file_name);
    throw Error(ErrorCode::invalid_model,
                "{:?} is not a model: expected {}, or a zip or tar archive of those.", file_name,
                expected_models());
  }
  return {.name = without_model_extension(file_name), .format = *format, .files = {{}}};
}

// A bundle's folder may have been renamed, or be sent under a name with no extension.
std::map<fs::path, ModelFormat> folders_known_by_their_files(const std::vector<std::string>& paths) {
  std::map<fs::path, ModelFormat> folders;
  const std::set<std::string_view> sorted(paths.begin(), paths.end());
  for (const fs::path path : paths) {
    const fs::path folder = path.parent_path();
    const std::string data = folder / "Data/";
    if (const auto next = sorted.lower_bound(data);
        path.filename() == "Manifest.json" && next != sorted.end() && next->starts_with(data))
      folders[folder] = ModelFormat::mlpackage;
    for (const ModelFormat format : every<ModelFormat>()) {
      const char* marker = definition_of(format).marker_file;
      if (marker != nullptr && path.filename() == marker) folders[folder] = format;
    }
  }
  return folders;
}

// Assigns each file to the outermost model that contains the file.
class Owners {
 public:
  Owners(std::string root_name, const std::vector<std::string>& paths)
      : root_name_(std::move(root_name)),
        known_folders_(folders_known_by_their_files(paths)),
        encloses_a_bundle_(!known_folders_.contains("") &&
                           std::ranges::any_of(paths, [this](const fs::path& path) {
                             return path.has_parent_path() && is_named_as_a_bundle(*path.begin());
                           })) {}

  void add(const fs::path& path, std::size_t index) {
    fs::path location;
    for (const fs::path& part : path) {
      if (const std::optional<ModelFormat> format = format_of_folder(location)) {
        owner(location, *format)
            .files.push_back(
                {.path = location.empty() ? path : path.lexically_relative(location), .index = index});
        return;
      }
      location /= part;
    }
    const std::optional<ModelFormat> format = format_of_name(path.filename());
    if (format && !is_folder(*format) && !path.filename().native().starts_with('.'))
      owner(path, *format).files.push_back({.index = index});
  }

  std::map<fs::path, Bundle> bundles;

 private:
  std::string name_at(const fs::path& location) const {
    return location.empty() ? root_name_ : location.filename().string();
  }

  std::optional<ModelFormat> format_of_folder(const fs::path& location) const {
    if (known_folders_.contains(location) && !is_named_as_a_bundle(location))
      return known_folders_.at(location);
    // a.mlpackage.zip may hold the bundle's folder, and not just its contents.
    if (location.empty() && encloses_a_bundle_) return std::nullopt;
    return is_named_as_a_bundle(location) ? format_of_name(name_at(location)) : std::nullopt;
  }

  bool is_named_as_a_bundle(const fs::path& location) const {
    const std::optional<ModelFormat> format = format_of_name(name_at(location));
    return format && is_folder(*format);
  }

  Bundle& owner(const fs::path& location, ModelFormat format) {
    return bundles
        .try_emplace(location, Bundle{.name = without_model_extension(name_at(location)), .format = format})
        .first->second;
  }

  std::string root_name_;
  std::map<fs::path, ModelFormat> known_folders_;
  bool encloses_a_bundle_;
};

using Located = std::pair<const fs::path, Bundle>;

bool is_a_chain(const Bundle& bundle) {
  return bundle.format == ModelFormat::chain;
}

// Repositories often ship a compiled copy beside each model.
void drop_compiled_twins(std::map<fs::path, Bundle>& bundles) {
  std::set<fs::path> sources;
  for (const auto& [location, bundle] : bundles) {
    if (bundle.format == ModelFormat::mlpackage || bundle.format == ModelFormat::mlmodel)
      sources.insert(location.parent_path() / bundle.name);
  }
  std::erase_if(bundles, [&](const auto& entry) {
    return entry.second.format == ModelFormat::mlmodelc &&
           sources.contains(entry.first.parent_path() / entry.second.name);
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

std::optional<std::string> contents_name_of_archive(const std::string& file_name) {
  if (const WrapperFormat* wrapper = wrapper_format_of(file_name))
    return file_name.substr(0, file_name.size() - wrapper->extension.size());
  for (const std::string_view extension :
       {".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tbz2", ".txz", ".tzst"}) {
    if (boost::algorithm::iends_with(file_name, extension))
      return file_name.substr(0, file_name.size() - extension.size());
  }
  const std::optional<ModelFormat> format = format_of_name(file_name);
  return format && is_folder(*format) ? std::optional(file_name) : std::nullopt;
}

std::vector<Bundle> find_bundles(const std::string& root_name, const std::vector<std::string>& paths) {
  if (paths.size() == 1 && paths.front().empty()) return {single_file(root_name)};

  Owners owners(root_name, paths);
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (!is_passed_over(paths[index])) owners.add(paths[index], index);
  }
  std::map<fs::path, Bundle>& bundles = owners.bundles;
  if (bundles.empty()) {
    const bool has_archive = std::ranges::any_of(
        paths, [](const std::string& path) { return contents_name_of_archive(path).has_value(); });
    refuse_foreign(root_name);
    if (!has_archive) std::ranges::for_each(paths, refuse_foreign);
    const bool has_samples =
        std::ranges::any_of(paths, [](const std::string& path) { return path.ends_with(".npy"); });
    throw Error(ErrorCode::invalid_model, "{:?} holds no model: expected {}.{}{}", root_name,
                expected_models(), has_samples ? " Give a folder of samples as --dataset." : "",
                has_archive ? " To open an archive in it, give that archive's own path." : "");
  }
  // An upload that is named after a .chain is that chain alone: the other models in it are its programs.
  if (format_of_name(root_name) == ModelFormat::chain &&
      std::ranges::any_of(bundles, is_a_chain, &Located::second))
    std::erase_if(bundles, [](const Located& entry) { return !is_a_chain(entry.second); });
  drop_compiled_twins(bundles);
  make_names_distinct(bundles);

  std::vector<Bundle> found;
  found.reserve(bundles.size());
  for (auto& [location, bundle] : bundles) {
    found.push_back(std::move(bundle));
  }
  return found;
}

bool is_weight_file(const std::string& path) {
  return std::filesystem::path(path).parent_path().filename() == "weights";
}

}  // namespace aneprof
