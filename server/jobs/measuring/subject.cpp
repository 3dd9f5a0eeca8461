#include "server/jobs/measuring/subject.hpp"

#include <algorithm>

#include "core/json/json_text.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/admission/admission.hpp"
#include "server/jobs/measuring/measurement_doubts.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"

namespace aneprof {
namespace {

// Its files may be damaged, and a failed compile for the Neural Engine is printed only the first time.
bool spoils_a_kept_model(const Measurement& measurement) {
  return (measurement.error && measurement.status == MeasurementStatus::failed &&
          !measurement.error->is(ErrorCode::canceled)) ||
         has_warning(measurement, WarningCode::ane_compile_failed);
}

}  // namespace

Machine current_machine(const Facilities& facilities) {
  Machine machine = facilities.machine;
  if (std::ranges::any_of(machine.engines,
                          [](const EngineInfo& engine) { return !engine.withheld_compute_units.empty(); })) {
    machine.engines = facilities.inspector.probe().machine.value().engines;
  }
  return machine;
}

LaunchRequest request_to(const EngineInfo& engine, const std::filesystem::path& cache_directory,
                         const Facilities& facilities) {
  return {.engine = engine.name,
          .cache_directory = cache_directory,
          .lasting_directory = facilities.engine_caches / engine.name,
          .chip = facilities.machine.chip,
          .os_build = facilities.machine.os_build};
}

Subject::Subject(const JobRequest& request, const ModelIdentity& model, const Machine& machine,
                 const Facilities& facilities, JobLaunches& launches)
    : request_(request),
      facilities_(facilities),
      launches_(launches),
      model_(facilities.models.get(model.id)),
      engine_(choose_engine(request, model_.format, machine)) {
  model_.name = model.name;
  if (engine_.name == coreml_engine_name) staging_.emplace(model_, request.cold.value(), facilities);
}

Measurement Subject::begin(ComputeUnits units) const {
  Measurement measurement{
      .engine = engine_.name, .compute_units = units, .status = MeasurementStatus::skipped};
  if (engine_.test_double) note_test_double(measurement);
  measurement.error = reason_not_offered(engine_, units);
  if (const std::optional<Failure>& stop = launches_.stop(); stop && !measurement.error) {
    measurement.error = Failure{.code = stop->code, .detail = stop->detail};
  }
  return measurement;
}

std::unique_ptr<StagedSetting> Subject::stage(Measurement& measurement) {
  const CoreMlStorage& storage = facilities_.coreml_storage;
  if (const auto time = storage.folders() ? facilities_.abandoned_loads.latest() : std::nullopt)
    note_abandoned_load(measurement, *time);

  auto setting = std::make_unique<StagedSetting>(facilities_.scratch);
  LaunchRequest& request = setting->request;
  request = request_to(engine_, setting->cache_directory.path(), facilities_);
  request.model = model_;
  request.job = request_;
  request.compute_units = measurement.compute_units;
  request.input_files = find_input_files(request_, facilities_.blobs);
  if (staging_) {
    const auto compile = [&](const std::filesystem::path& source, const std::filesystem::path& folder) {
      LaunchRequest compiling = request;
      compiling.model_path = source;
      compiling.cache_directory = folder;
      return launches_.launch(compiling, LaunchKind::compile, measurement).compile_ms.value();
    };
    request.model_path = staging_->place(setting->model_directory.path(), compile, measurement);
  } else {
    measurement.unmeasured["package_compile_ms"] = "Only Core ML compiles a package before it loads it.";
    request.model_path = facilities_.models.lay_out(model_, setting->model_directory.path());
  }
  setting->cached_before = storage.cache_entries();
  return setting;
}

LaunchRecord Subject::prime(const StagedSetting& setting, Measurement& measurement) {
  measurement.unmeasured["cold_compile_ms"] = "The job's `cold` is false.";
  LaunchRecord record = launches_.launch(setting.request, LaunchKind::prime, measurement).record.value();
  add_first_load(measurement, record);
  return record;
}

void Subject::plan(const StagedSetting& setting, Measurement& measurement, bool is_needed) {
  try {
    add_plan(measurement, launches_.launch(setting.request, LaunchKind::plan, measurement).operations);
  } catch (const LaunchError& error) {
    if (is_needed) throw;
    measurement.unmeasured["placement"] = "The plan launch failed.";
    measurement.warnings.push_back(
        make_warning(WarningCode::plan_failed,
                     "The times stand, but where the ops ran is unknown. " + error.detail_with_stderr()));
  }
  if ((request_.ops || request_.detailed) && measurement.operations && measurement.operations->empty()) {
    measurement.warnings.push_back(make_warning(
        WarningCode::not_used,
        fmt::format("`ops` (--ops) was not used, since the {} engine lists no ops for this model.",
                    engine_.name)));
  }
  if (staging_ && request_.detailed && !launches_.stop()) add_details_to_plan(setting.request, measurement);
  if (staging_ && !request_.cold.value())
    facilities_.coreml_storage.keep_new_cache_entries(model_.id, setting.cached_before);
}

void Subject::collect_tools(const StagedSetting& setting, Measurement& measurement) const try {
  const std::filesystem::path& folder = setting.cache_directory.path();
  if (!std::filesystem::exists(folder / tool_record_name)) return;
  measurement.tools = from_json_text<ToolRecord>(read_file(folder / tool_record_name));
  for (ToolFile& file : measurement.tools->files) {
    const std::filesystem::path path = folder / std::filesystem::path(file.name).filename();
    facilities_.blobs.require_room(static_cast<std::int64_t>(std::filesystem::file_size(path)));
    file.blob = facilities_.blobs.add_copy_of(path).digest;
  }
} catch (const std::exception& exception) {
  measurement.warnings.push_back(make_warning(
      WarningCode::file_not_kept, "What the tools made could not be kept. " + to_failure(exception).detail));
}

void Subject::end(const std::vector<Measurement>& measurements) const {
  if (!staging_ || request_.cold.value() || std::ranges::none_of(measurements, spoils_a_kept_model)) return;
  facilities_.coreml_storage.forget(model_.id);
  facilities_.coreml_storage.sweep();
}

// A launch of its own, so that the private API can crash or hang and cost nothing else.
void Subject::add_details_to_plan(const LaunchRequest& request, Measurement& measurement) try {
  if (measurement.operations) {
    std::vector<OperationResult> rows =
        launches_.launch(request, LaunchKind::details, measurement).operations;
    add_details(measurement, std::move(rows));
  }
} catch (const LaunchError& error) {
  measurement.warnings.push_back(
      make_warning(WarningCode::details_unavailable,
                   "The ops have no details, and the rest stands. " + error.detail_with_stderr()));
}

void attempt(Measurement& measurement, const std::function<void()>& work) {
  try {
    work();
    measurement.status = MeasurementStatus::ok;
  } catch (const std::exception& exception) {
    const auto* of_launch = dynamic_cast<const LaunchError*>(&exception);
    measurement.status = MeasurementStatus::failed;
    measurement.error = of_launch != nullptr ? of_launch->failure() : to_failure(exception);
  }
}

}  // namespace aneprof
