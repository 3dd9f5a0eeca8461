#include "clients/cli/client/dataset_folder.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

#include "core/text/among.hpp"
#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* dataset_layout =
    "Give each sample a folder, with a NAME.npy for each input and each expected output.";

bool has_extension(const fs::path& path, const char* extension) {
  return boost::algorithm::iequals(path.extension().native(), extension);
}

// Shorter names come first, so that step 10 follows step 9.
std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !name.starts_with("__")) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, {},
                    [](const fs::path& path) { return std::pair(path.native().size(), path.native()); });
  return entries;
}

void refuse_an_archive_of_arrays(const fs::path& path) {
  if (has_extension(path, ".npz"))
    throw Error(ErrorCode::invalid_path, "{:?} is an archive of arrays. Unzip it into a folder of its own.",
                path.string());
}

// A slash cannot be in a file's name, so --save-outputs writes an underscore. `stand_in` may name an only
// feature.
const Feature* feature_for(const std::string& stem, const std::vector<Feature>& features,
                           std::string_view stand_in) {
  const auto found = std::ranges::find_if(features, [&](const Feature& feature) {
    std::string name = feature.name;
    std::ranges::replace(name, '/', '_');
    return name == stem;
  });
  if (found != features.end()) return &*found;
  return features.size() == 1 && stem == stand_in ? &features.front() : nullptr;
}

void add_files(const fs::path& folder, const Signature& signature, LocalSample& sample) {
  for (const fs::path& file : visible_entries(folder)) {
    refuse_an_archive_of_arrays(file);
    if (!has_extension(file, ".npy")) continue;
    const std::string stem = file.stem();
    const Feature* input = feature_for(stem, signature.inputs, "input");
    const Feature* output = feature_for(stem, signature.outputs, "output");
    if (input == nullptr && output == nullptr) {
      std::vector<std::string> names;
      std::ranges::transform(signature.inputs, std::back_inserter(names), &Feature::name);
      std::ranges::transform(signature.outputs, std::back_inserter(names), &Feature::name);
      throw Error(ErrorCode::invalid_path,
                  "{:?} is not named after an input or output of the model. If the model's name for it "
                  "changed on purpose, rename the file too. {}",
                  file.string(), suggest(stem, names));
    }
    const bool is_input =
        input != nullptr && (output == nullptr || output->name != stem || input->name == stem);
    (is_input ? sample.inputs[input->name] : sample.outputs[output->name]) = file;
  }
}

// Other files are ignored, which would be a surprise for one such as image.png that is an input's only file.
void refuse_an_input_of_another_format(const fs::path& folder, const Signature& signature,
                                       const LocalSample& sample) {
  for (const fs::path& file : visible_entries(folder)) {
    const Feature* input =
        fs::is_regular_file(file) ? feature_for(file.stem(), signature.inputs, "input") : nullptr;
    if (input == nullptr || sample.inputs.contains(input->name) || has_extension(file, ".npy")) continue;
    throw Error(
        ErrorCode::invalid_path,
        "{:?} is not an .npy file, and aneprof reads no other kind. Save the input with numpy.save{}.",
        file.string(),
        input->kind == FeatureKind::image ? ", as pixels from 0 to 255 in the shape [1, C, H, W]" : "");
  }
}

LocalSample read_sample(const fs::path& folder, const Signature& signature) {
  LocalSample sample{.name = (folder.has_filename() ? folder : folder.parent_path()).filename()};
  add_files(folder, signature, sample);
  if (fs::is_directory(folder / "inputs")) add_files(folder / "inputs", {.inputs = signature.inputs}, sample);
  if (fs::is_directory(folder / "outputs"))
    add_files(folder / "outputs", {.outputs = signature.outputs}, sample);
  refuse_an_input_of_another_format(folder, signature, sample);
  if (sample.inputs.empty() && sample.outputs.empty())
    throw Error(ErrorCode::invalid_path, "The sample {:?} has no .npy file. {}", folder.string(),
                dataset_layout);
  return sample;
}

}  // namespace

std::vector<LocalSample> read_dataset(const std::filesystem::path& folder, const Signature& signature) {
  if (!fs::is_directory(folder))
    throw Error(ErrorCode::invalid_path, "The dataset {:?} is not a folder. {}", folder.string(),
                dataset_layout);
  std::vector<LocalSample> samples;
  const std::vector<fs::path> entries = visible_entries(folder);
  const bool is_one_sample = std::ranges::any_of(entries, [](const fs::path& entry) {
    return has_extension(entry, ".npy") || is_among(entry.filename().native(), {"inputs", "outputs"});
  });
  for (const fs::path& entry : is_one_sample ? std::vector{folder} : entries) {
    refuse_an_archive_of_arrays(entry);
    if (fs::is_directory(entry)) samples.push_back(read_sample(entry, signature));
  }
  if (samples.empty())
    throw Error(ErrorCode::invalid_path, "The dataset {:?} has no sample. {}", folder.string(),
                dataset_layout);
  return samples;
}

}  // namespace aneprof
