#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/documents/chip.hpp"
#include "core/documents/comparison.hpp"
#include "core/documents/engine_options.hpp"
#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"
#include "core/values/digest.hpp"
#include "core/values/omittable.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(JobKind, profile, doctor, fallback, compare, check, fix)
BOOST_DEFINE_ENUM_CLASS(Priority, low, normal, high)

struct ModelReference {
  Omittable<Digest> id;
  Omittable<std::string> path;
  Omittable<std::string> name;
  Omittable<std::string> origin;
  Omittable<std::string> hub;
};

struct InputSource {
  Omittable<Digest> blob;
  Omittable<double> constant;
  Omittable<std::vector<double>> range;
  Omittable<std::string> text;
};

// Identifies the base that a compare job's model is compared with.
struct BaseReference {
  Omittable<Digest> id;
  Omittable<std::string> path;
  Omittable<std::string> commit;
  Omittable<std::string> branch;
  Omittable<std::string> name;
  Omittable<std::string> hub;
  Omittable<std::string> engine;
  Omittable<EngineOptions> engine_options;
  Omittable<std::vector<ComputeUnits>> compute_units;
  Omittable<std::map<std::string, Shape>> shapes;
  Omittable<std::map<std::string, InputSource>> inputs;
};

// Identifies the model whose float32 outputs count as the right ones.
struct AccuracyReference {
  Omittable<Digest> id;
  Omittable<std::string> path;
  Omittable<std::string> name;
  Omittable<bool> self;
};

// Holds the stored .npy files of one real sample, by the names of the model's inputs and outputs.
struct DatasetSample {
  Omittable<std::string> name;
  std::map<std::string, Digest> inputs;
  std::map<std::string, Digest> outputs;
};

// Lists the requirements that a machine must meet to run a job.
struct MachineChoice {
  Omittable<std::string> chip;
  Omittable<std::string> os_version;
  Omittable<std::vector<std::string>> labels;
  Omittable<std::string> machine;
};

struct JobContext {
  Omittable<std::string> project;
  Omittable<std::string> benchmark;
  Omittable<std::string> branch;
  Omittable<std::string> commit;
  Omittable<Timestamp> commit_time;
  Omittable<std::string> repository;
  Omittable<std::string> source;
  Omittable<std::vector<std::string>> tags;
};

// If both set a field, the value in `over` wins.
inline JobContext overlaid(JobContext context, const JobContext& over) {
  const auto take = [&](auto field) {
    if (over.*field) context.*field = over.*field;
  };
  take(&JobContext::project);
  take(&JobContext::benchmark);
  take(&JobContext::branch);
  take(&JobContext::commit);
  take(&JobContext::commit_time);
  take(&JobContext::repository);
  take(&JobContext::source);
  take(&JobContext::tags);
  return context;
}

inline std::string project_of(const JobContext& context) {
  return context.project.value_or("default");
}

inline std::string benchmark_of(const JobContext& context, const std::string& model_name) {
  return context.benchmark.value_or(model_name);
}

// The fixed defaults are defined only in schemas/job-request.json. A client omits what its user did not set,
// and the daemon's validator fills that in, so behind the API a field with a default always has a value.
struct JobRequest {
  JobKind kind = JobKind::profile;
  ModelReference model;
  Omittable<BaseReference> base;
  Omittable<int> pairs;
  Omittable<double> pairs_budget_s;
  Omittable<bool> interleave;
  // The key is the metric's name.
  Omittable<std::map<std::string, Floor>> floors;
  Omittable<std::vector<std::string>> gates;
  Omittable<std::vector<std::string>> accept;
  // This maps a gate's name to the commit that accepts the gate.
  Omittable<std::map<std::string, std::string>> accepted_by;
  Omittable<bool> replace;
  Omittable<int> family_size;
  Omittable<std::string> engine;
  Omittable<std::vector<ComputeUnits>> compute_units;
  Omittable<Chip> chip;
  Omittable<OperatingSystem> os;
  Omittable<bool> simulate;
  Omittable<std::vector<std::string>> only;
  Omittable<std::vector<std::string>> skip;
  Omittable<std::vector<std::string>> allow;
  Omittable<OperatingSystem> min_os;
  Omittable<int> launches;
  Omittable<int> iterations;
  Omittable<int> warmup_iterations;
  Omittable<double> warmup_s;
  Omittable<double> budget_s;
  Omittable<double> cooldown_s;
  Omittable<bool> cold;
  bool ops = false;
  bool detailed = false;
  bool samples = false;
  bool accuracy = false;
  Omittable<double> min_snr_db;
  Omittable<AccuracyReference> reference;
  Omittable<std::vector<DatasetSample>> dataset;
  Omittable<double> max_predict_ms;
  Omittable<double> max_cold_compile_ms;
  Omittable<double> max_peak_memory_bytes;
  Omittable<double> max_size_bytes;
  Omittable<double> min_ane_percent;
  bool save_outputs = false;
  EngineOptions engine_options;
  Omittable<std::string> function;
  std::map<std::string, Shape> shapes;
  Omittable<std::vector<std::map<std::string, Shape>>> more_shapes;
  Omittable<bool> upper_bound;
  std::map<std::string, InputSource> inputs;
  Omittable<std::int64_t> seed;
  Omittable<double> timeout_s;
  Omittable<double> launch_timeout_s;
  Omittable<double> plan_timeout_s;
  Omittable<MachineChoice> on;
  Omittable<Priority> priority;
  Omittable<std::string> submitter;
  Omittable<std::string> supersede;
  Omittable<bool> same_push;
  JobContext context;
};

// Admission writes the default gates into a compare job's request. Without any, predict time decides.
std::vector<std::string> gates_named_by(const JobRequest& request);
bool has_gate(const JobRequest& request, std::string_view name);

bool has_expected_outputs(const JobRequest& request);

// These list what must stay stored until the job has run. Each file is paired with the tensor that it is for.
std::vector<Digest> other_models_of(const JobRequest& request);
std::vector<std::pair<std::string, Digest>> tensor_files_of(const JobRequest& request);

}  // namespace aneprof
