#include "server/jobs/fix/rewriting.hpp"

#include <algorithm>

#include "server/jobs/fix/fix_cases.hpp"
#include "server/jobs/measuring/simulation_space.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

void store(FixedModel& model, const fs::path& package, const Workspace& workspace) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(package)) {
    if (entry.is_regular_file())
      model.files.push_back({.path = entry.path().lexically_relative(package),
                             .digest = workspace.blobs.add_copy_of(entry.path()).digest});
  }
  std::ranges::sort(model.files, {}, &ManifestFile::path);
  StagedFiles staged(workspace.blobs, workspace.scratch);
  const ModelDescription description =
      workspace.models.describe(model.name, ModelFormat::mlpackage, model.files, staged);
  workspace.models.add(description, model.files, staged);
  model.id = description.id;
}

}  // namespace

Fix rewrite_model(const ModelDescription& model, const JobRequest& request, const JobRun& run) {
  const Workspace& workspace = run.workspace;
  // The launch holds the best model so far, an attempt, and two float32 copies of that for its proof.
  constexpr int copies_on_disk = 6;
  workspace.blobs.require_room(copies_on_disk * model.size_bytes);
  const SimulationSpace space(workspace);
  const TemporaryDirectory results(workspace.scratch);
  LaunchRequest launch = space.prepare(model, request);
  launch.outputs_directory = results.path();
  launch.fix_cases = fix_cases_of(model, request);
  launch.job.chip = request.chip.value_or(chip_to_predict_for(run));
  launch.job.engine_options = {};
  Measurement unused;
  Fix fix = run.launches.launch(std::move(launch), LaunchKind::fix, unused).fix.value();
  if (!request.shapes.empty()) fix.before.shapes = request.shapes;
  for (FixedModel& part : fix.models) {
    const bool is_main = part.role == PartRole::model;
    part.name = fmt::format("{}-fixed{}", model.name, is_main ? "" : '-' + name_of(part.role));
    store(part, results.path() / (name_of(part.role) + ".mlpackage"), workspace);
    if (is_main) fix.after.model = {.id = part.id, .name = part.name};
  }
  return fix;
}

}  // namespace aneprof
