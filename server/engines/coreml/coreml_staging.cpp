#include "server/engines/coreml/coreml_staging.hpp"

#include "core/system/uuid.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

CompiledModel describe_compiled(const fs::path& folder) {
  CompiledModel compiled{.has_metadata = fs::exists(folder / "metadata.json")};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) compiled.size_bytes += static_cast<std::int64_t>(entry.file_size());
  }
  return compiled;
}

}  // namespace

fs::path CoreMlStaging::place(const fs::path& own_folder, const Compile& compile, Measurement& measurement) {
  if (fault_) std::rethrow_exception(fault_);
  try {
    if (!ready_) ready_ = find_or_make(compile);
  } catch (...) {
    fault_ = std::current_exception();
    throw;
  }
  measurement.package_compile_ms = compile_ms_;
  if (!compile_ms_) {
    measurement.unmeasured["package_compile_ms"] = model_.format == ModelFormat::mlmodelc
                                                       ? "The model was sent compiled."
                                                       : "An earlier job's compiled model was used.";
  }
  if (!cold_) return *ready_;
  copy_tree(*ready_, own_folder / compiled_model_name);
  return own_folder / compiled_model_name;
}

fs::path CoreMlStaging::find_or_make(const Compile& compile) {
  if (cold_) return make(compile);
  const CoreMlStorage& storage = facilities_.coreml_storage;
  if (const std::optional<fs::path> kept = storage.find_kept(model_.id)) return *kept;
  return storage.keep(model_.id, make(compile));
}

// Core ML gets copies and never the links to the stored files, which nothing may change.
fs::path CoreMlStaging::make(const Compile& compile) {
  const TemporaryDirectory sources(facilities_.scratch);
  const fs::path linked = facilities_.models.lay_out(model_, sources.path());
  fs::path compiled = folder_.path() / compiled_model_name;
  if (model_.format == ModelFormat::mlmodelc) {
    copy_tree(linked, compiled);
    return compiled;
  }
  const fs::path source = sources.path() / fmt::format("{}{}.{}", facilities_.coreml_storage.source_prefix(),
                                                       new_uuid(), name_of(model_.format));
  copy_tree(linked, source);
  compile_ms_ = compile(source, folder_.path());
  compiled_ = describe_compiled(compiled);
  return compiled;
}

}  // namespace aneprof
