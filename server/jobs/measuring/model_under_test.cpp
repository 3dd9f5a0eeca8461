#include "server/jobs/measuring/model_under_test.hpp"

#include <algorithm>

#include "core/gates/model_gates.hpp"
#include "core/json/json_text.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/measuring/measurement_doubts.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/model_checks.hpp"
#include "server/models/input_files.hpp"

namespace aneprof {

ModelUnderTest::ModelUnderTest(const JobRequest& request, const ModelIdentity& model, bool is_cold,
                               const JobRun& run)
    : request_(request),
      run_(run),
      launches_(run.launches),
      model_(run.workspace.models.get(model.id)),
      engine_(choose_engine(request, model_.format, run.machine)),
      host_(run.engines.of(engine_.name)),
      staging_(host_.stage(model_, is_cold, run.workspace)) {
  model_.name = model.name;
}

Omittable<PredictedShare> ModelUnderTest::predict_share() const {
  Omittable<PredictedShare> share;
  if (!has_predictable_ops(model_)) return share;
  try_optional_step([&] {
    const Chip chip = chip_to_predict_for(run_);
    const Fallback prediction = run_.fallbacks.predict(model_, prediction_for(request_, chip));
    if (find_finding(prediction, stops_loading) != nullptr) return;
    const Placement& placement = prediction.placement;
    share = PredictedShare{.chip = chip, .ane_percent = placement.by_cost.value_or(placement.by_count).ane};
  });
  return share;
}

Measurement ModelUnderTest::begin(ComputeUnits units) const {
  Measurement measurement{
      .engine = engine_.name, .compute_units = units, .status = MeasurementStatus::skipped};
  if (engine_.test_double) note_test_double(measurement);
  measurement.error = reason_not_offered(engine_, units);
  if (std::ranges::count(engine_.devices, Device::ane) == 0)
    measurement.unmeasured[name_of(Metric::ane_percent)] = "The engine has no Neural Engine.";
  if (const std::optional<Failure>& stop = launches_.stop(); stop && !measurement.error) {
    measurement.error = Failure{.code = stop->code, .detail = stop->detail};
  }
  return measurement;
}

std::unique_ptr<StagedSetting> ModelUnderTest::stage(Measurement& measurement) {
  launches_.check_for_an_abandoned_load(measurement);
  auto setting = std::make_unique<StagedSetting>(run_.workspace.scratch);
  LaunchRequest& request = setting->request;
  request = request_to(engine_, setting->cache_directory.path(), run_);
  request.model = model_;
  request.job = request_;
  // The launches that use the samples get their files instead.
  request.job.dataset.reset();
  request.compute_units = measurement.compute_units;
  request.input_files = find_input_files(request_, run_.workspace.blobs);
  const auto compile = [&](const std::filesystem::path& source, const std::filesystem::path& folder) {
    LaunchRequest compiling = request;
    compiling.model_path = source;
    compiling.cache_directory = folder;
    return launches_.launch(compiling, LaunchKind::compile, measurement).compile_ms.value();
  };
  request.model_path = staging_->place(setting->model_directory.path(), compile, measurement);
  return setting;
}

void ModelUnderTest::load_cold(const StagedSetting& setting, Measurement& measurement, LaunchNumber which) {
  const LaunchRecord record =
      launches_.launch(setting.request, LaunchKind::cold, measurement, which).record.value();
  measurement.launches.push_back(record);
  add_first_load(measurement, record);
  measurement.cold_compile_ms = record.load_ms;
  measurement.cold = staging_->cold_method();
}

LaunchRecord ModelUnderTest::prime(const StagedSetting& setting, Measurement& measurement) {
  measurement.unmeasured["cold_compile_ms"] = "The job's `cold` is false.";
  LaunchRecord record = launches_.launch(setting.request, LaunchKind::prime, measurement).record.value();
  add_first_load(measurement, record);
  return record;
}

void ModelUnderTest::plan(const StagedSetting& setting, Measurement& measurement, PlanDepth depth,
                          bool is_needed) {
  try {
    add_plan(measurement, launches_.launch(setting.request, LaunchKind::plan, measurement));
  } catch (const LaunchError& error) {
    if (is_needed) throw;
    measurement.unmeasured["placement"] = "The plan launch failed.";
    measurement.warnings.push_back(
        make_warning(WarningCode::plan_failed,
                     "The times stand, but where the ops ran is unknown. " + error.detail_with_stderr()));
  }
  if ((request_.ops || depth == PlanDepth::details) && measurement.operations &&
      measurement.operations->empty()) {
    measurement.warnings.push_back(make_warning(
        WarningCode::not_used,
        fmt::format("`ops` (--ops) was not used, since the {} engine lists no ops for this model.",
                    engine_.name)));
  }
  if (depth == PlanDepth::details && host_.has_details() && !launches_.stop())
    add_details_to_plan(setting.request, measurement);
  staging_->end_setting();
}

void ModelUnderTest::collect_tools(const StagedSetting& setting, Measurement& measurement) const try {
  const std::filesystem::path& folder = setting.cache_directory.path();
  if (!std::filesystem::exists(folder / tool_record_name)) return;
  measurement.tools = from_json_text<ToolRecord>(read_file(folder / tool_record_name));
  for (ToolFile& file : measurement.tools->files) {
    const std::filesystem::path path = folder / std::filesystem::path(file.name).filename();
    run_.workspace.blobs.require_room(static_cast<std::int64_t>(std::filesystem::file_size(path)));
    file.blob = run_.workspace.blobs.add_copy_of(path).digest;
  }
} catch (const std::exception& exception) {
  measurement.warnings.push_back(make_warning(
      WarningCode::file_not_kept, "What the tools made could not be kept. " + to_failure(exception).detail));
}

void ModelUnderTest::weigh_doubts(Measurement& measurement) const {
  host_.weigh_doubts(measurement);
  note_throttling(measurement);
}

// The details get a launch of their own, so that a crash or a hang in the private API loses nothing else.
void ModelUnderTest::add_details_to_plan(const LaunchRequest& request, Measurement& measurement) try {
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

}  // namespace aneprof
