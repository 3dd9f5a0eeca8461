#include "server/jobs/check/compiler_check.hpp"

#include <algorithm>

#include "core/system/files.hpp"

namespace aneprof {
namespace {

std::vector<CheckFinding> findings_of(const CrossCompilation& compiled, const PlacingRuntime& runtime) {
  std::vector<CheckFinding> findings;
  if (compiled.ane_regions == 0)
    findings.push_back(
        {.code = "no_ane_region",
         .kind = FindingKind::ane,
         .severity = Severity::error,
         .message = fmt::format("Compiled for {}, no part of the model is on the Neural Engine.",
                                compiled.architecture),
         .fix = "Export it in float16, with fixed shapes and at most five axes, and mend any refused op."});
  for (const auto& [message, count] : compiled.refusals) {
    findings.push_back({.code = "refused_by_the_compiler",
                        .kind = FindingKind::ane,
                        .message = fmt::format("{}'s compiler said{}: {}", runtime.title,
                                               count > 1 ? fmt::format(" {} times", count) : "", message),
                        .fix = "Change the op in the source model, and export it again."});
  }
  return findings;
}

}  // namespace

void ask_the_compiler(ModelCheck& check, const ModelDescription& model, const JobRun& run) {
  const PlacingRuntime runtime = runtime_of(model.format);
  const TemporaryDirectory model_folder(run.workspace.scratch);
  const TemporaryDirectory cache_folder(run.workspace.scratch);
  const LaunchRequest request{.model_path = run.workspace.models.lay_out(model, model_folder.path()),
                              .model = model,
                              .job = {.chip = check.chip},
                              .engine = std::string(runtime.engine),
                              .cache_directory = cache_folder.path()};
  std::erase_if(check.not_checked, [](const NotChecked& gap) { return gap.what == FindingKind::ane; });
  try {
    Measurement unused;
    const CrossCompilation compiled =
        run.launches.launch(request, LaunchKind::cross_compile, unused).cross_compilation.value();
    check.source = "compiled";
    check.ane_regions = compiled.ane_regions;
    check.findings = findings_of(compiled, runtime);
  } catch (const LaunchError& error) {
    check.not_checked.push_back({.what = FindingKind::ane, .why = error.what()});
  }
}

}  // namespace aneprof
