#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"

// These are the messages between the daemon and a worker. docs/architecture.md describes the exchange.
namespace aneprof {

// The first five are inspection launches, which run outside the queue. `prime` is an untimed `cold`.
// `stay_awake` answers at once, and then keeps the Mac from sleeping until it is killed.
// `settle` waits, for at most the job's `cooldown_s`, until the machine is quiet.
// `reference` predicts on each sample in float32, and `accuracy` does so with the model's own precision.
// `simulate` does both with probes, to find the op at which the numbers go wrong.
// `fix` rewrites a model with coremltools, and proves each rewrite by such a simulation.
// `cross_compile` compiles for the job's chip, which this machine need not have, and runs nothing.
// `outputs` predicts once, as the engine would when timed. `trial` checks an engine on a model of its own.
BOOST_DEFINE_ENUM_CLASS(LaunchKind, probe, inspect, check_inputs, fallback, diff, stay_awake, compile, prime,
                        cold, warm, plan, details, reference, accuracy, turns, settle, outputs, trial,
                        simulate, fix, cross_compile)
BOOST_DEFINE_ENUM_CLASS(Stage, start, read, inputs, compile, load, first_predict, predict, outputs, plan,
                        cooldown, rewrite, prove)

constexpr int worker_message_descriptor = 3;

// A `turns` launch is a warm launch that times its predictions in blocks. It reports `ready` before each
// block, and then idles until a byte arrives on stdin. One more byte after the last block ends the launch.
constexpr int blocks_in_a_launch = 10;

constexpr const char* compiled_model_name = "model.mlmodelc";
// This file holds a ToolRecord, beside the tools' files in the cache directory, however the launch ended.
constexpr const char* tool_record_name = "tools.json";

// This maps the name of an input or an output to its .npy file.
using TensorFiles = std::map<std::string, std::string>;

// Describes the other model of a comparison or a diff, so that both get the same inputs.
struct Partner {
  ModelDescription model;
  JobRequest job;
  TensorFiles input_files;
  // The side that gives the expected outputs leads, which means that its inputs' roles count first.
  bool leads = false;
  // Only a diff launch reads the partner's files.
  std::string model_path;
};

// A case is one function of a model at one set of shapes, on which a fix must prove itself.
struct FixCase {
  Omittable<std::string> function;
  // This is the function's name once its shapes are fixed. It is set only for shapes that were asked for.
  Omittable<std::string> fixed_name;
  std::map<std::string, Shape> shapes;
  // If this is false, the job's own inputs and samples are for another function or other shapes.
  bool takes_given_inputs = true;
};

struct LaunchRequest {
  LaunchKind kind = LaunchKind::probe;
  std::string model_path;
  // An inspect launch is told only the format, and the files.
  ModelDescription model;
  std::vector<ManifestFile> model_files;
  JobRequest job;
  std::string engine;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  // The launches of one setting share this folder, for whatever the engine keeps between them. A compile
  // launch leaves its result there, as compiled_model_name.
  std::string cache_directory;
  // The engine keeps files in this folder from job to job. They are valid only for this chip and OS build.
  std::string lasting_directory;
  std::string chip;
  std::string os_build;
  // Only a probe launch uses this list.
  std::vector<std::string> allowed_engines;
  TensorFiles input_files;
  Omittable<Partner> partner;
  // These are the inputs of each real sample. If there are none, the worker makes samples up.
  std::vector<TensorFiles> sample_inputs;
  // The worker fills these in for a .tflite, which is compiled for its shapes, and for a prediction at given
  // shapes.
  std::map<std::string, Shape> input_shapes;
  // A launch that predicts once writes 0.npy, 1.npy and so on to this folder, in the order of
  // LaunchResult::outputs. A launch that runs samples names its files in LaunchResult::sample_outputs.
  Omittable<std::string> outputs_directory;
  // These are the expected outputs of each sample. They go by the partner's names, if there is a partner.
  std::vector<TensorFiles> expected_outputs;
  // A fix launch leaves its models in `outputs_directory`, each named for its PartRole.
  std::vector<FixCase> fix_cases;
  // If this is set, a simulation of float16 rounds the float32 values and weights too.
  bool rounds_float32 = false;
  // This gives a fallback launch what Core ML reported about the ops. If it is null, the launch predicts.
  Omittable<std::vector<OperationResult>> measured;
};

// Names the folders in which Core ML leaves files when this worker runs it.
struct CoreMlFolders {
  std::string cache;
  std::string temporary;
};

// Links an op of the candidate to the op of the base that has its place in the graph.
struct OpPair {
  std::string stage;
  std::string name;
  std::string base_stage;
  std::string base_name;
};

struct Plan {
  // The ops are in the model's order.
  std::vector<OperationResult> operations;
  Omittable<std::int64_t> ane_regions;
  Omittable<Partitions> partitions;
  std::vector<Warning> warnings;
};

struct CrossCompilation {
  std::string architecture;
  std::int64_t ane_regions = 0;
  // This counts how often the compiler gave each of its reasons for keeping an op off the Neural Engine.
  std::map<std::string, std::int64_t> refusals;
};

struct LaunchResult {
  Omittable<Machine> machine;
  Omittable<CoreMlFolders> folders;
  Omittable<double> compile_ms;
  Omittable<ModelDescription> model;
  Omittable<LaunchRecord> record;
  std::vector<InputSummary> inputs;
  std::vector<OutputSummary> outputs;
  std::vector<OperationResult> operations;
  Omittable<std::int64_t> ane_regions;
  Omittable<Partitions> partitions;
  Omittable<CrossCompilation> cross_compilation;
  std::vector<TensorFiles> sample_outputs;
  std::vector<OutputAccuracy> accuracy;
  Omittable<Overflow> first_overflow;
  Omittable<Fallback> fallback;
  std::vector<CheckFinding> findings;
  Omittable<int> simulated_samples;
  Omittable<Fix> fix;
  Omittable<ModelDiff> diff;
  std::vector<OpPair> op_pairs;
  Omittable<Cooldown> cooldown;
  std::vector<double> block_medians_ms;
  std::vector<Warning> warnings;
};

// A message is one line from a worker, which sends any number of stages and then a result or a failure.
struct WorkerMessage {
  Omittable<Stage> stage;
  Omittable<bool> ready;
  Omittable<LaunchResult> result;
  Omittable<Failure> failure;
};

}  // namespace aneprof
