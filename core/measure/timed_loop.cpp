#include "core/measure/timed_loop.hpp"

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

}  // namespace

double time_one_prediction(LoadedModel& model) {
  const Stopwatch elapsed;
  model.predict();
  return elapsed.milliseconds();
}

std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job) {
  const int least = job.iterations.value_or(min_budgeted_iterations);
  const int most = job.iterations.value_or(max_budgeted_iterations);
  std::vector<double> samples;
  samples.reserve(most);

  warm_up(model, job);
  const Stopwatch elapsed;
  while (std::ssize(samples) < least ||
         (std::ssize(samples) < most && elapsed.seconds() < job.budget_s.value_or(0))) {
    samples.push_back(time_one_prediction(model));
  }
  return samples;
}

}  // namespace aneprof
