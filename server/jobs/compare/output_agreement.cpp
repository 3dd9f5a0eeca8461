#include "server/jobs/compare/output_agreement.hpp"

#include "core/system/files.hpp"
#include "server/jobs/measuring/accuracy_check.hpp"

namespace aneprof {

void check_agreement(std::array<PairSide, 2>& sides, const std::filesystem::path& scratch,
                     JobLaunches& launches, ComparisonSummary& summary) try {
  // 30 dB is an error of 3%, which float16 on one side stays well under.
  constexpr double least_snr_db = 30;
  const TemporaryDirectory folder(scratch);
  auto& [base, candidate] = sides;
  LaunchRequest saving = base.request;
  saving.outputs_directory = folder.path();
  const LaunchResult expected = launches.launch(saving, LaunchKind::outputs, base.measurement);
  LaunchRequest checking = candidate.request;
  checking.reference_files = saved_files_of(expected, folder.path());
  OutputAgreement agreement{
      .compute_units = candidate.measurement.compute_units,
      .outputs = launches.launch(checking, LaunchKind::outputs, candidate.measurement).accuracy};
  agreement.agree = all_reach(agreement.outputs, least_snr_db);
  if (!agreement.agree) {
    summary.warnings.push_back(
        fmt::format("With {}, the two sides' outputs do not agree to the {} dB that are expected.",
                    name_of(agreement.compute_units), least_snr_db));
  }
  (summary.agreement ? *summary.agreement : summary.agreement.emplace()).push_back(std::move(agreement));
} catch (const LaunchError& error) {
  summary.warnings.push_back("The times stand, but the outputs were not compared. " +
                             error.detail_with_stderr());
}

}  // namespace aneprof
