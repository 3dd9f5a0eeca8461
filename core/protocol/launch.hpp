#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"

// What the daemon and a worker say to each other. docs/architecture.md describes the exchange.
namespace aneprof {

// The first four are inspection launches, which run outside the queue. `prime` is an untimed `cold`.
// `stay_awake` answers at once, and then keeps the Mac from sleeping until it is killed.
// `settle` waits, for at most the job's `cooldown_s`, until the machine is quiet.
// `outputs` predicts once, as the engine would when timed. `trial` checks an engine on a model of its own.
BOOST_DEFINE_ENUM_CLASS(LaunchKind, probe, inspect, check_inputs, fallback, stay_awake, compile, prime, cold,
                        warm, plan, details, reference, accuracy, turns, settle, outputs, trial)
BOOST_DEFINE_ENUM_CLASS(Stage, start, read, inputs, compile, load, first_predict, predict, outputs, plan,
                        cooldown)

constexpr int worker_message_descriptor = 3;

// A `turns` launch is a warm one that times its predictions in blocks. It says that it is ready before each,
// and then waits, idle, for a byte on its stdin. One more byte after the last block ends it.
constexpr int blocks_in_a_launch = 10;

constexpr const char* compiled_model_name = "model.mlmodelc";
// A ToolRecord in the cache directory, beside its files. It is there however the launch ended.
constexpr const char* tool_record_name = "tools.json";

struct LaunchRequest {
  LaunchKind kind = LaunchKind::probe;
  std::string model_path;
  // An inspect launch is told only the format, and the files.
  ModelDescription model;
  std::vector<ManifestFile> model_files;
  JobRequest job;
  std::string engine;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  // Shared by the launches of one setting, for whatever the engine keeps between them. A compile
  // launch leaves its result there, as compiled_model_name.
  std::string cache_directory;
  // For whatever the engine keeps from job to job, and what it is good for.
  std::string lasting_directory;
  std::string chip;
  std::string os_build;
  // For a probe.
  std::vector<std::string> allowed_engines;
  std::map<std::string, std::string> input_files;
  // The worker fills these in for a .tflite, which is compiled for its shapes.
  std::map<std::string, Shape> input_shapes;
  // Where to write 0.npy, 1.npy and so on, in the order of LaunchResult::outputs.
  Omittable<std::string> outputs_directory;
  // By output name, the files of another launch to hold the outputs against.
  std::map<std::string, std::string> reference_files;
  // For a fallback launch: what Core ML said of the ops. Without it, the launch predicts.
  Omittable<std::vector<OperationResult>> measured;
};

// Where Core ML leaves files when this worker runs it.
struct CoreMlFolders {
  std::string cache;
  std::string temporary;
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
  std::vector<OutputAccuracy> accuracy;
  Omittable<Overflow> first_overflow;
  Omittable<Fallback> fallback;
  Omittable<Cooldown> cooldown;
  std::vector<double> block_medians_ms;
  std::vector<Warning> warnings;
};

// One line from a worker: any number of stages, then a result or a failure.
struct WorkerMessage {
  Omittable<Stage> stage;
  Omittable<bool> ready;
  Omittable<LaunchResult> result;
  Omittable<Failure> failure;
};

}  // namespace aneprof
