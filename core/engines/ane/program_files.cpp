#include "core/engines/ane/program_files.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "core/model/weights.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "core/system/uuid.hpp"

namespace aneprof::ane {
namespace {

namespace fs = std::filesystem;

constexpr const char* text_name = "model.mil";
constexpr const char* weights_folder = "weights";

// By the name that the program gives each.
std::map<std::string, fs::path> find_or_make_weights(const CoreMlModel& model, const fs::path& scratch) {
  constexpr std::string_view prefix = "@model_path/";
  Weights weights(model.directory, model.transposed_weights);
  std::map<std::string, fs::path> files;
  const auto add = [&](const Constant& constant) {
    const auto* location = std::get_if<BlobLocation>(&constant.content);
    if (location == nullptr || files.contains(location->file)) return;
    const bool is_made = is_npy_name(location->file);
    const fs::path& file = files[location->file] =
        is_made ? scratch / new_uuid() : model.directory / location->file.substr(prefix.size());
    if (is_made) write_file(file, weight_file_of(weights.load(constant)));
  };
  // This refuses a name that leads out of the model's folder.
  weight_files_of(model.program.value());
  for_each_operation(function_of(model, std::nullopt).body,
                     [&](const Operation& operation) { for_each_constant(operation, add); });
  return files;
}

}  // namespace

ProgramFiles ProgramFiles::of(const CoreMlModel& model, const fs::path& scratch) {
  ProgramFiles files{.text = std::string(without_byte_order_mark(read_file(model.text_file)))};
  for (const auto& [name, file] : find_or_make_weights(model, scratch)) {
    const std::string own_name = fmt::format("{}/{}.bin", weights_folder, digest_of_file(file).hex());
    const std::string quoted = fmt::format("\"{}\"", name);
    if (files.text.find(quoted) == std::string::npos)
      throw Error(ErrorCode::unsupported_model, "Give the weight file {:?} a name that needs no escapes.",
                  name);
    boost::algorithm::replace_all(files.text, quoted, fmt::format("\"@model_path/{}\"", own_name));
    files.weights[own_name] = file;
  }
  return files;
}

ProgramFiles ProgramFiles::read_from(const fs::path& folder) {
  ProgramFiles files{.text = read_file(folder / text_name)};
  for (const fs::path& file : fs::directory_iterator(folder / weights_folder)) {
    files.weights[weights_folder / file.filename()] = file;
  }
  return files;
}

void ProgramFiles::write_to(const fs::path& folder) const {
  fs::remove_all(folder);
  fs::create_directories(folder / weights_folder);
  write_file(folder / text_name, text);
  for (const auto& [name, file] : weights) {
    copy_tree(file, folder / name);
  }
}

}  // namespace aneprof::ane
