#include "server/engines/coreml/coreml_staging.hpp"

#include "core/system/uuid.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// A kept model is discarded after a failure, since its files may be damaged, and since Core ML prints a
// failed compile for the Neural Engine only the first time.
bool spoils_a_kept_model(const Measurement& measurement) {
  return (measurement.error && measurement.status == MeasurementStatus::failed &&
          !measurement.error->is(ErrorCode::canceled)) ||
         has_warning(measurement, WarningCode::ane_compile_failed);
}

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
    measurement.unmeasured["package_compile_ms"] = model().format == ModelFormat::mlmodelc
                                                       ? "The model was sent compiled."
                                                       : "An earlier job's compiled model was used.";
  }
  cached_before_ = storage_.cache_entries();
  if (!is_cold_) return *ready_;
  copy_tree(*ready_, own_folder / compiled_model_name);
  return own_folder / compiled_model_name;
}

ColdMethod CoreMlStaging::cold_method() const {
  return {.method = "new_path", .new_cache_entry = storage_.cache_entries() != cached_before_};
}

void CoreMlStaging::end_setting() {
  if (!is_cold_) storage_.keep_new_cache_entries(model().id, cached_before_);
}

void CoreMlStaging::end_job(const std::vector<Measurement>& measurements) {
  if (is_cold_ || std::ranges::none_of(measurements, spoils_a_kept_model)) return;
  storage_.forget(model().id);
  storage_.sweep();
}

fs::path CoreMlStaging::find_or_make(const Compile& compile) {
  if (is_cold_) return make(compile);
  if (const std::optional<fs::path> kept = storage_.find_kept(model().id)) return *kept;
  return storage_.keep(model().id, make(compile));
}

// Core ML gets copies, never the hard links, because nothing may change the stored files.
fs::path CoreMlStaging::make(const Compile& compile) {
  const TemporaryDirectory sources(workspace().scratch);
  const fs::path linked = workspace().models.lay_out(model(), sources.path());
  fs::path compiled = folder_.path() / compiled_model_name;
  if (model().format == ModelFormat::mlmodelc) {
    copy_tree(linked, compiled);
    return compiled;
  }
  const fs::path source =
      sources.path() / fmt::format("{}{}.{}", storage_.source_prefix(), new_uuid(), name_of(model().format));
  copy_tree(linked, source);
  compile_ms_ = compile(source, folder_.path());
  compiled_ = describe_compiled(compiled);
  return compiled;
}

}  // namespace aneprof
