#include "core/measure/timed_loop.hpp"

#include "core/documents/launch.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

constexpr int min_budgeted_iterations = 10;
// Every sample is stored, and more of them say nothing new about one launch.
constexpr int max_budgeted_iterations = 10'000;

void warm_up(LoadedModel& model, const JobRequest& job) {
  const Stopwatch elapsed;
  for (std::int64_t done = 0;
       done < job.warmup_iterations.value_or(0) || elapsed.seconds() < job.warmup_s.value_or(0); ++done) {
    model.predict();
  }
}

// One of `parts` equal shares of the job's iterations, or else of its budget.
std::vector<double> time_a_share(LoadedModel& model, const JobRequest& job, int parts, int least_budgeted) {
  const int most = (job.iterations.value_or(max_budgeted_iterations) + parts - 1) / parts;
  const int least = job.iterations ? most : least_budgeted;
  std::vector<double> samples;
  samples.reserve(most);
  const Stopwatch elapsed;
  while (std::ssize(samples) < least ||
         (std::ssize(samples) < most && elapsed.seconds() < job.budget_s.value_or(0) / parts)) {
    samples.push_back(time_one_prediction(model));
  }
  return samples;
}

}  // namespace

double time_one_prediction(LoadedModel& model) {
  const Stopwatch elapsed;
  model.predict();
  return elapsed.milliseconds();
}

std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job) {
  warm_up(model, job);
  return time_a_share(model, job, 1, min_budgeted_iterations);
}

Blocks time_blocks(LoadedModel& model, const JobRequest& job, const std::function<void()>& wait_for_turn) {
  constexpr int least_in_a_block = 3;
  warm_up(model, job);
  Blocks blocks;
  for (int block = 0; block < blocks_in_a_launch; ++block) {
    wait_for_turn();
    // The other side has had the caches meanwhile.
    model.predict();
    const std::vector<double> samples = time_a_share(model, job, blocks_in_a_launch, least_in_a_block);
    blocks.medians.push_back(median(samples));
    blocks.samples.insert(blocks.samples.end(), samples.begin(), samples.end());
  }
  wait_for_turn();
  return blocks;
}

}  // namespace aneprof
