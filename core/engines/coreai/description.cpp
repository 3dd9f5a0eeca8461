#include "core/engines/coreai/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/bundle/lfs_pointer.hpp"
#include "core/engines/coreai/runner_process.hpp"
#include "core/json/json_text.hpp"
#include "core/system/mapped_file.hpp"
#include "core/system/sha256.hpp"

namespace aneprof::coreai {
namespace {

namespace fs = std::filesystem;

// A compiled asset names its program for its architecture, as in main-h18p.mlirb.
fs::path program_in(const fs::path& asset) {
  for (const fs::path& file : fs::directory_iterator(asset)) {
    if (file.extension() == ".mlirb" && file.stem().native().starts_with("main")) return file;
  }
  throw Error(ErrorCode::incomplete_model,
              "It has no main.mlirb, which holds the program. Copy the whole folder again.");
}

// Apple's library calls a cut program valid, and then aborts the process that reads it.
void require_whole_program(const fs::path& asset) {
  const fs::path program = program_in(asset);
  refuse_lfs_pointer(MappedFile(program).bytes(), program.filename().string());
  for (const char* name : {"main.hash", "metadata.json"}) {
    if (!fs::is_regular_file(asset / name))
      throw Error(ErrorCode::incomplete_model, "It has no {}. Copy the whole folder again.", name);
  }
  const std::string expected = read_file(asset / "main.hash");
  refuse_lfs_pointer(expected, "main.hash");
  const std::vector<unsigned char> bytes(expected.begin(), expected.end());
  if (fmt::format("{:02x}", fmt::join(bytes, "")) == digest_of_file(program).hex()) return;
  throw Error(ErrorCode::invalid_model,
              "{} does not match main.hash, so it was cut short or changed. Copy or export the model again.",
              program.filename().string());
}

}  // namespace

std::optional<ModelDescription> describe(const fs::path& path, ModelFormat format) {
  if (runtime_of(format).engine != core_ai_runtime.engine) return std::nullopt;
  require_whole_program(path);
  CoreAiRunner runner(path.parent_path());
  auto description = from_json_text<ModelDescription>(
      runner.call("describe", {{"path", path}}, ErrorCode::invalid_model, "Core AI cannot read it. ").dump());
  description.format = format;
  description.type = "core_ai";
  description.minimum_os = {.ios = "27", .macos = "27"};
  description.runnable = true;
  if (!description.metadata.source)
    description.warnings.push_back(
        make_warning(WarningCode::old_producer,
                     "It names no producer, like the assets of coreai-torch 0.4.0, which abort on OS 27. "
                     "Export it again with a later version."));
  return description;
}

}  // namespace aneprof::coreai
