#include "core/measure/timed_loop.hpp"

#include "core/protocol/launch.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

constexpr int min_budgeted_iterations = 10;
// The count is capped, because every sample is stored and more would say nothing new about one launch.
constexpr int max_budgeted_iterations = 10'000;

// Plans one of `parts` equal shares of the job's iterations, or else of its time budget.
LoopPlan share_of(const JobRequest& job, int parts, int least_budgeted) {
  const int most = (job.iterations.value_or(max_budgeted_iterations) + parts - 1) / parts;
  return {.least = job.iterations ? most : least_budgeted,
          .most = most,
          .budget_s = job.budget_s.value_or(0) / parts};
}

LoopPlan after_warming_up(LoopPlan plan, const JobRequest& job) {
  plan.warmup_iterations = job.warmup_iterations.value_or(0);
  plan.warmup_s = job.warmup_s.value_or(0);
  return plan;
}

}  // namespace

std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job) {
  return model.time_loop(after_warming_up(share_of(job, 1, min_budgeted_iterations), job));
}

Blocks time_blocks(LoadedModel& model, const JobRequest& job, const std::function<void()>& wait_for_turn) {
  constexpr int least_in_a_block = 3;
  model.time_loop(after_warming_up({}, job));
  LoopPlan plan = share_of(job, blocks_in_a_launch, least_in_a_block);
  // Each block warms up once, because the other side of the comparison has used the caches in between.
  plan.warmup_iterations = 1;
  Blocks blocks;
  for (int block = 0; block < blocks_in_a_launch; ++block) {
    wait_for_turn();
    const std::vector<double> samples = model.time_loop(plan);
    blocks.medians.push_back(median(samples));
    blocks.samples.insert(blocks.samples.end(), samples.begin(), samples.end());
  }
  wait_for_turn();
  return blocks;
}

}  // namespace aneprof
