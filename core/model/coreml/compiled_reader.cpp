#include "core/model/coreml/compiled_reader.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/coreml/compiled_header.hpp"
#include "core/model/coreml/compiled_metadata.hpp"
#include "core/model/coreml/json_files.hpp"
#include "core/model/coreml/mil_text_reader.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Reads one folder of an .mlmodelc, which is either its root or a pipeline's stage.
class CompiledFolder {
 public:
  // `prefix` is the folder's path in the bundle, for messages.
  CompiledFolder(fs::path folder, std::string prefix)
      : folder_(std::move(folder)), prefix_(std::move(prefix)) {}

  CoreMlModel read(int depth) && {
    if (has("model.mil")) model_ = read_mil_text(folder_ / "model.mil", prefix_ + "model.mil");
    model_.directory = folder_;
    apply_compiled_metadata(read_json_if_sound(folder_ / "metadata.json", description()), description());
    read_header();
    read_stages(depth);
    if (has("model.espresso.net") || description().type.starts_with("neural_network")) read_espresso();
    if (description().type == "ml_program") require("model.mil");
    if (description().type.starts_with("pipeline") && model_.stages.empty()) require("model0");
    if (description().type.empty() && depth > 1) description().type = "unknown";
    if (description().type.empty()) refuse_as_unreadable();
    return std::move(model_);
  }

 private:
  ModelDescription& description() { return model_.description; }
  bool has(const char* name) const { return fs::is_regular_file(folder_ / name); }

  void require(const char* name) {
    if (has(name)) return;
    description().problems.push_back(
        make_failure(ErrorCode::incomplete_model,
                     fmt::format("{}{} is missing, so it is not a whole .mlmodelc. Copy or compile it again.",
                                 prefix_, name)));
  }

  [[noreturn]] void refuse_as_unreadable() const {
    if (has("coremldata.bin"))
      refuse_lfs_pointer(MappedFile(folder_ / "coremldata.bin").bytes(), "coremldata.bin");
    throw Error(ErrorCode::incomplete_model,
                "model.mil is missing, and coremldata.bin is missing or damaged. Copy or compile it again.");
  }

  // Only Core ML needs coremldata.bin, and its layout may change, so a fault in it is only a warning.
  void read_header() {
    std::string fault = "is missing, so Core ML cannot load the model.";
    if (has("coremldata.bin")) {
      const MappedFile header(folder_ / "coremldata.bin");
      if (lfs_pointer_error(header.bytes(), "") || apply_compiled_header(header.bytes(), model_)) return;
      fault = "is damaged, or has a layout that aneprof does not know.";
    }
    description().warnings.push_back(
        make_warning(WarningCode::unread_file, fmt::format("{}coremldata.bin {}", prefix_, fault)));
  }

  void read_stages(int depth) {
    for (std::string name = "model0"; fs::is_directory(folder_ / name);
         name = fmt::format("model{}", model_.stages.size())) {
      if (depth >= max_nesting)
        throw Error(ErrorCode::invalid_model, "Its stages are nested more than {} levels deep.", max_nesting);
      model_.stages.push_back(CompiledFolder(folder_ / name, prefix_ + name + '/').read(depth + 1));
      model_.stages.back().description.name = name;
    }
    if (model_.stages.empty()) return;
    if (description().type.empty()) description().type = "pipeline";
    if (!description().outputs.empty()) return;
    description().inputs = model_.stages.front().description.inputs;
    description().outputs = model_.stages.back().description.outputs;
  }

  // A neural network compiles to these three files, whose layer types are internal to Core ML.
  void read_espresso() {
    for (const char* name : {"model.espresso.net", "model.espresso.shape", "model.espresso.weights"}) {
      require(name);
    }
    if (description().type.empty()) description().type = "neural_network";
    const nlohmann::json network = read_json_if_sound(folder_ / "model.espresso.net", description());
    for (const nlohmann::json& layer : member_of(network, "layers")) {
      ++description().op_counts[text_of(layer, "type")];
    }
    if (has("model.espresso.weights"))
      check_espresso_weights(MappedFile(folder_ / "model.espresso.weights").bytes());
  }

  // The file starts with a count of its blobs, followed by each blob's number and size.
  void check_espresso_weights(std::string_view bytes) {
    if (lfs_pointer_error(bytes, "")) return;
    const auto word = [&](std::size_t index) {
      std::uint64_t value = 0;
      if (index < bytes.size() / sizeof value)
        bytes.copy(reinterpret_cast<char*>(&value), sizeof value, index * sizeof value);
      return value;
    };
    double needed = 8 + (16 * static_cast<double>(word(0)));
    for (std::size_t blob = 0; blob < word(0) && needed <= static_cast<double>(bytes.size()); ++blob) {
      needed += static_cast<double>(word(2 + (2 * blob)));
    }
    description().weight_bytes = std::ssize(bytes);
    if (needed <= static_cast<double>(bytes.size())) return;
    description().problems.push_back(
        make_failure(ErrorCode::incomplete_model,
                     fmt::format("{}model.espresso.weights is cut short, at {} bytes. Copy the model again.",
                                 prefix_, bytes.size())));
  }

  fs::path folder_;
  std::string prefix_;
  CoreMlModel model_;
};

}  // namespace

CoreMlModel read_compiled_model(const fs::path& folder) {
  CoreMlModel model = CompiledFolder(folder, "").read(1);
  for (const fs::path& file : std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    // Files in `weights` are skipped, because an ML Program's weights are checked when they are counted.
    if (!fs::is_regular_file(file) || file.parent_path().filename() == "weights") continue;
    if (const auto error =
            lfs_pointer_error(MappedFile(file).bytes(), file.lexically_relative(folder).native()))
      model.description.problems.push_back(to_failure(*error));
  }
  return model;
}

}  // namespace aneprof
