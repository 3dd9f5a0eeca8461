#include "server/jobs/profile/neighbouring_commits.hpp"

#include <algorithm>

#include "core/stats/worsening.hpp"

namespace aneprof {
namespace {

struct ChangeOfModel {
  bool is_same = false;
  Omittable<std::string> summary;
};

// A neighbour's model may have been cleaned up, and the figures stand without its diff.
ChangeOfModel change_between(const Digest& earlier, const Digest& later, const Job& job, const JobRun& run) {
  ChangeOfModel change{.is_same = earlier == later};
  if (change.is_same) return change;
  try_optional_step([&] {
    const ModelDescription base = run.workspace.models.get(earlier);
    const ModelDescription candidate = run.workspace.models.get(later);
    change.is_same = have_same_content(base, candidate);
    if (!change.is_same)
      change.summary =
          run.differ.diff(base, candidate, chip_to_predict_for(run), job.request.function).diff.summary;
  });
  return change;
}

// A metric of the whole model has a series for each setting, and is told once.
void add_worsening(PreviousRecord& previous, const std::optional<Worsening>& worsening) {
  if (!worsening || (is_of_the_whole_model(worsening->metric) &&
                     std::ranges::count(previous.worse, worsening->metric, &Worsening::metric) > 0))
    return;
  previous.worse.push_back(*worsening);
}

}  // namespace

Omittable<PreviousRecord> compare_with_neighbours(const Job& job, const JobResult& result,
                                                  const std::vector<Series>& history, const JobRun& run) {
  Omittable<PreviousRecord> previous;
  std::optional<Digest> later_model;
  bool has_new_system = false;
  try_optional_step([&] {
    for (const Series& series : history) {
      const auto [earlier, later] = run.neighbours.around(series);
      if (later && !later_model) later_model = later->model;
      if (!earlier) continue;
      if (!previous)
        previous =
            PreviousRecord{.commit = earlier->commit.value(), .job = earlier->job, .model = earlier->model};
      if (earlier->commit != previous->commit) continue;
      has_new_system = earlier->os_build != result.machine.os_build;
      add_worsening(*previous, find_worsening(series, *earlier, job.request));
    }
  });

  // The diff with a later commit is not shown here. It is stored for the history's change points.
  if (later_model) change_between(job.model.id, *later_model, job, run);
  if (!previous) return previous;
  const ChangeOfModel change = change_between(previous->model, job.model.id, job, run);
  previous->diff = change.summary;
  // The same model on the same system can differ only by noise.
  if (change.is_same && !has_new_system) previous->worse.clear();
  return previous;
}

}  // namespace aneprof
