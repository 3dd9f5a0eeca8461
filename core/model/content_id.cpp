#include "core/model/content_id.hpp"

#include <algorithm>
#include <ranges>

#include "core/bundle/model_id.hpp"
#include "core/json/json_text.hpp"
#include "core/model/coreml/package.hpp"
#include "core/model/coreml/specification_hash.hpp"
#include "core/model/protobuf/wire.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

void hash_mil_text(const fs::path& file, Sha256& hash) {
  const MappedFile text(file);
  for (const auto part : std::views::split(text.bytes(), '\n')) {
    const std::string_view line(part.begin(), part.end());
    // The compiler writes its version and the converter's on a separate line, which is left out of the hash.
    if (line.starts_with("[buildInfo") && line.ends_with(']')) continue;
    hash.add(line);
    hash.add("\n");
  }
}

void hash_onnx(const fs::path& file, Sha256& hash) {
  // These fields are the producer's name and version, and the model's domain, version, text and metadata.
  constexpr std::array notes = {2, 3, 4, 5, 6, 14};
  for_each_field(MappedFile(file).bytes(), [&](const WireField& field) {
    if (std::ranges::count(notes, field.number) == 0) hash.add(field.encoded);
  });
}

}  // namespace

Digest content_id_of(const fs::path& path, const ModelDescription& description,
                     const std::vector<ManifestFile>& files) {
  Sha256 hash;
  std::vector<ManifestFile> rest = files;
  const auto drop = [&](const fs::path& file) {
    std::erase_if(rest, [&](const ManifestFile& one) { return one.path == file.native(); });
  };
  switch (description.format) {
    case ModelFormat::mlpackage: {
      const fs::path root = root_model_of(path).lexically_relative(path);
      hash_specification(MappedFile(path / root).bytes(), hash);
      for (const fs::path& file :
           {root, fs::path("Manifest.json"), fs::path(scopes_file_name), root.parent_path() / "Metadata.json",
            root.parent_path() / "FeatureDescriptions.json"}) {
        drop(file);
      }
      break;
    }
    case ModelFormat::mlmodel:
      hash_specification(MappedFile(path).bytes(), hash);
      drop("");
      break;
    case ModelFormat::mlmodelc:
      drop("metadata.json");
      drop("analytics/coremldata.bin");
      // The description is known to cover the rest of coremldata.bin only for an ML Program.
      if (description.type != "ml_program" || !fs::exists(path / "model.mil")) break;
      hash_mil_text(path / "model.mil", hash);
      hash.add(to_json_text(ModelDescription{.inputs = description.inputs,
                                             .outputs = description.outputs,
                                             .states = description.states,
                                             .default_function = description.default_function,
                                             .functions = description.functions}));
      drop("model.mil");
      drop("coremldata.bin");
      break;
    case ModelFormat::mil:
      hash_mil_text(path, hash);
      drop("");
      break;
    case ModelFormat::onnx:
      hash_onnx(path, hash);
      drop("");
      break;
    default:
      if (const char* notes = definition_of(description.format).notes_file) drop(notes);
  }
  hash.add(model_id(rest).text());
  return hash.finish();
}

}  // namespace aneprof
