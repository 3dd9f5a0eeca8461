#include "core/engines/coreml/compute_plan.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "core/engines/coreml/configuration.hpp"
#include "core/engines/coreml/conventions.hpp"
#include "core/engines/objc/block.hpp"
#include "core/engines/objc/foundation.hpp"

namespace aneprof::coreml {
namespace {

using namespace objc;

std::optional<Device> to_device(Id device) {
  if (is_a(device, "MLCPUComputeDevice")) return Device::cpu;
  if (is_a(device, "MLGPUComputeDevice")) return Device::gpu;
  if (is_a(device, "MLNeuralEngineComputeDevice")) return Device::ane;
  return std::nullopt;
}

// Removes duplicates, because a Mac can have two GPUs.
std::vector<Device> to_devices(Id array) {
  std::set<Device> kinds;
  for (const Object& device : to_vector(array)) {
    if (const std::optional<Device> kind = to_device(device)) kinds.insert(*kind);
  }
  return {kinds.begin(), kinds.end()};
}

Object load_plan(const LaunchRequest& request) {
  require_compiled_model(request.model_path);
  Object plan;
  Object error;
  Handler<Id, Id> done([&](Id loaded, Id refusal) {
    plan = Object::retain(loaded);
    error = Object::retain(refusal);
  });
  const Object url = make_file_url(request.model_path);
  const Object configuration = make_configuration(request);
  send(sel::load_plan, url, configuration, done.block());
  done.wait();
  if (plan == nullptr) throw_refusal(ErrorCode::load_failed, "make a compute plan", error_text(error));
  return plan;
}

class PlanReader {
 public:
  explicit PlanReader(Object plan) : plan_(std::move(plan)) {}

  std::vector<OperationResult> read(const std::string& function) && {
    read_structure(send(plan_, sel::model_structure), function, "");
    return std::move(operations_);
  }

 private:
  // A structure is at most one of program, neural network and pipeline. The others are nil, so read as empty.
  void read_structure(Id structure, const std::string& function, const std::string& stage) {
    const Object functions = send(send(structure, sel::structure_program), sel::program_functions);
    read_block(send(send(functions, sel::object_for_key, make_string(function)), sel::function_block), stage);

    for (const Object& layer :
         to_vector(send(send(structure, sel::structure_network), sel::network_layers))) {
      add({.name = to_text(send(layer, sel::layer_name)), .type = to_text(send(layer, sel::layer_type))},
          send(plan_, sel::usage_of_layer, layer), stage);
    }

    const Object pipeline = send(structure, sel::structure_pipeline);
    const std::vector<Object> names = to_vector(send(pipeline, sel::stage_names));
    const std::vector<Object> models = to_vector(send(pipeline, sel::stages));
    for (std::size_t index = 0; index < models.size(); ++index) {
      const std::string name = index < names.size() ? to_text(names[index]) : fmt::format("model{}", index);
      read_structure(models[index], "main", stage.empty() ? name : fmt::format("{}/{}", stage, name));
    }
  }

  void read_block(Id block, const std::string& stage) {
    for (const Object& operation : to_vector(send(block, sel::block_operations))) {
      const std::string versioned_type = to_text(send(operation, sel::operator_name));
      const std::string type = without_opset(versioned_type);
      if (is_constant(type)) continue;
      // write_state has no output to take a name from, so its name stays empty.
      const std::vector<Object> outputs = to_vector(send(operation, sel::operation_outputs));
      OperationResult result{.name = outputs.empty() ? "" : to_text(send(outputs.front(), sel::output_name)),
                             .type = type,
                             .versioned_type = versioned_type};
      const Object cost = send(plan_, sel::cost_of_operation, operation);
      const double weight = send(cost, sel::cost_weight);
      if (cost != nullptr && std::isfinite(weight)) result.cost_percent = 100 * weight;
      add(std::move(result), send(plan_, sel::usage_of_operation, operation), stage);
      for (const Object& nested : to_vector(send(operation, sel::operation_blocks))) {
        read_block(nested, stage);
      }
    }
  }

  void add(OperationResult operation, Id usage, const std::string& stage) {
    if (!stage.empty()) operation.stage = stage;
    if (usage != nullptr) {
      operation.device = to_device(send(usage, sel::preferred_device));
      operation.supported_devices = to_devices(send(usage, sel::supported_devices));
    }
    operations_.push_back(std::move(operation));
  }

  Object plan_;
  std::vector<OperationResult> operations_;
};

}  // namespace

std::vector<Device> available_devices() {
  const AutoreleasePool pool;
  require_class(sel::load_plan.class_name());
  return to_devices(send(sel::available_compute_devices));
}

std::vector<OperationResult> read_compute_plan(const LaunchRequest& request) {
  const AutoreleasePool pool;
  return PlanReader(load_plan(request)).read(function_that_runs(request));
}

}  // namespace aneprof::coreml
