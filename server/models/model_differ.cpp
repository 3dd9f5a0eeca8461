#include "server/models/model_differ.hpp"

#include "core/system/files.hpp"
#include "server/models/fallback_analyser.hpp"

namespace aneprof {

DiffOutcome ModelDiffer::diff(const ModelDescription& base, const ModelDescription& candidate, Chip chip,
                              const std::optional<std::string>& function) try {
  require_function(base, function);
  require_function(candidate, function);
  const std::array files = {models_.fetch(base.id), models_.fetch(candidate.id)};
  const TemporaryDirectory base_folder(scratch_);
  const TemporaryDirectory folder(scratch_);
  LaunchRequest request{
      .model_path = models_.lay_out(candidate, folder.path()),
      .model = candidate,
      .job = {.chip = chip},
      .partner = Partner{.model = base, .model_path = models_.lay_out(base, base_folder.path())}};
  if (function) request.job.function = *function;
  LaunchResult result = inspector_.diff(std::move(request));
  try {
    if (!have_same_content(base, candidate)) store_.save_summary(result.diff.value());
  } catch (const Error& error) {
    // Only the history would have used the summary, so a full disk or an outage must not lose the diff.
    if (!is_the_daemons_trouble(error)) throw;
  }
  return {.diff = std::move(result.diff).value(), .op_pairs = std::move(result.op_pairs)};
} catch (const LaunchError& error) {
  throw Error(error.code(), "{} against {}: {}", candidate.name, base.name, error.detail_with_stderr());
}

}  // namespace aneprof
