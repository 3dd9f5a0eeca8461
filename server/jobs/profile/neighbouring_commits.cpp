#include "server/jobs/profile/neighbouring_commits.hpp"

#include <algorithm>

#include "core/stats/worsening.hpp"

namespace aneprof {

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
      const auto has_this_metric = [&](const Worsening& one) { return one.metric == series.metric; };
      if (is_of_the_whole_model(series.metric) && std::ranges::any_of(previous->worse, has_this_metric))
        continue;
      if (const auto worsening = find_worsening(series, *earlier, job.request))
        previous->worse.push_back(*worsening);
    }
  });

  const ModelDescription& model = result.model.value();
  // A neighbour's model may have been cleaned up, and the figures stand without its diff.
  const auto diff_with = [&](const Digest& id, bool is_the_base) {
    Omittable<std::string> summary;
    bool is_same = id == model.id;
    try_optional_step([&] {
      if (is_same) return;
      const ModelDescription other = run.workspace.models.get(id);
      is_same = have_same_content(other, model);
      if (!is_same)
        summary = run.differ
                      .diff(is_the_base ? other : model, is_the_base ? model : other,
                            chip_to_predict_for(run), job.request.function)
                      .diff.summary;
    });
    return std::pair(is_same, summary);
  };
  if (later_model) diff_with(*later_model, false);
  if (!previous) return previous;
  const auto [is_same, summary] = diff_with(previous->model, true);
  previous->diff = summary;
  // The same model on the same system can differ only by noise.
  if (is_same && !has_new_system) previous->worse.clear();
  return previous;
}

}  // namespace aneprof
