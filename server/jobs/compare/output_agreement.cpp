#include "server/jobs/compare/output_agreement.hpp"

#include <algorithm>

#include "core/system/files.hpp"

namespace aneprof {

OutputAgreement check_agreement(std::array<PairSide, 2>& sides, const std::vector<TensorFiles>& sample_inputs,
                                const JobRun& run) {
  auto& [base, candidate] = sides;
  OutputAgreement agreement{.compute_units = candidate.measurement.compute_units};
  const char* failing = "The base failed. ";
  try {
    const TemporaryDirectory folder(run.workspace.scratch);
    LaunchRequest saving = base.request;
    LaunchRequest checking = candidate.request;
    saving.sample_inputs = checking.sample_inputs = sample_inputs;
    saving.outputs_directory = folder.path();
    checking.expected_outputs =
        run.launches.launch(saving, LaunchKind::accuracy, base.measurement).sample_outputs;
    failing = "The candidate failed. ";
    agreement.samples = static_cast<int>(checking.expected_outputs.size());
    agreement.outputs = run.launches.launch(checking, LaunchKind::accuracy, candidate.measurement).accuracy;
  } catch (const LaunchError& error) {
    agreement.error = failing + error.detail_with_stderr();
  }
  agreement.agree =
      !gap_in(agreement.outputs) && std::ranges::all_of(agreement.outputs, [](const OutputAccuracy& output) {
        return output.unpaired || reaches(output, least_snr_of_agreement_db);
      });
  return agreement;
}

}  // namespace aneprof
