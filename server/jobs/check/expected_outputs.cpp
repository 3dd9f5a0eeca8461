#include "server/jobs/check/expected_outputs.hpp"

#include <fmt/format.h>

#include "server/jobs/measuring/simulation_space.hpp"
#include "server/models/input_files.hpp"

namespace aneprof {
namespace {

std::vector<OutputAccuracy> score_outputs(const ModelDescription& model, const JobRequest& request,
                                          const JobRun& run) {
  const SimulationSpace space(run.workspace);
  LaunchRequest launch = space.prepare(model, request);
  launch.compute_units = ComputeUnits::cpu_only;
  launch.expected_outputs = find_sample_files(request, &DatasetSample::outputs, run.workspace.blobs);
  Measurement unused;
  return run.launches.launch(std::move(launch), LaunchKind::accuracy, unused).accuracy;
}

}  // namespace

void compare_with_expected_outputs(ModelCheck& check, const ModelDescription& model,
                                   const JobRequest& request, const JobRun& run) {
  const auto note_gap = [&](const std::string& reason) {
    check.not_checked.push_back({.what = FindingKind::numbers,
                                 .why = "The model was not compared with the expected outputs. " + reason});
  };
  try {
    const std::vector<OutputAccuracy> outputs = score_outputs(model, request, run);
    for (const OutputAccuracy& output : outputs) {
      if (!was_compared(output) || reaches(output, usual_least_snr_db)) continue;
      check.findings.push_back(
          {.code = "unexpected_output",
           .kind = FindingKind::numbers,
           .severity = Severity::error,
           .message = fmt::format("Against its expected values, which need {:g} dB, the output {}.",
                                  usual_least_snr_db, figures_text(output)),
           .fix = "Cure any other finding first. If the model was retrained, save the expected outputs "
                  "again. Otherwise convert it in float32, to tell a loss of precision from a fault of the "
                  "conversion."});
    }
    if (const std::optional<std::string> gap = gap_in(outputs)) note_gap(*gap);
  } catch (const LaunchError& error) {
    note_gap(error.what());
  }
}

}  // namespace aneprof
