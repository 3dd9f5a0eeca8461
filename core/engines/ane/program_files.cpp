#include "core/engines/ane/program_files.hpp"

#include "core/model/coreml/mil_text_values.hpp"
#include "core/model/graph/weights.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "core/system/uuid.hpp"

namespace aneprof::ane {
namespace {

namespace fs = std::filesystem;

constexpr const char* text_name = "model.mil";
constexpr const char* weights_folder = "weights";

}  // namespace

ProgramFiles ProgramFiles::of(const CoreMlModel& model, const fs::path& scratch) {
  ProgramFiles files{.text = std::string(without_byte_order_mark(read_file(model.text_file)))};
  // weight_files_of() throws for a name that leads out of the model's folder.
  const std::vector<std::string> names = weight_files_of(model.program.value());
  if (names.empty()) return files;
  const bool needs_packing = names.size() > 1 || is_npy_name(names.front());
  const fs::path file = needs_packing ? scratch / new_uuid() : model.directory / names.front();
  const Weights::Offsets offsets =
      needs_packing ? Weights(model.directory, model.transposed_weights).pack(*model.program, file)
                    : Weights::Offsets();
  const std::string own_name = fmt::format("{}/{}.bin", weights_folder, digest_of_file(file).hex());
  files.weights[own_name] = file;
  files.text = with_blobs_moved(files.text, [&](const BlobLocation& location) {
    return BlobLocation{
        .file = "@model_path/" + own_name,
        .offset = needs_packing ? offsets.at({location.file, location.offset}) : location.offset};
  });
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
