#include "core/engines/coreml/conventions.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

namespace aneprof::coreml {
namespace {

struct ArrayType {
  DataType type;
  std::int64_t code;
};

constexpr auto array_types = std::to_array<ArrayType>({{DataType::float16, 0x10010},
                                                       {DataType::float32, 0x10020},
                                                       {DataType::float64, 0x10040},
                                                       {DataType::int8, 0x20008},
                                                       {DataType::int32, 0x20020}});

// Matches the wording of POSIX and of Cocoa's NSFileWriteOutOfSpaceError.
bool tells_of_a_full_disk(const std::string& reason) {
  return std::ranges::any_of(std::array{"no space left", "out of space", "enough space"},
                             [&](const char* words) { return boost::algorithm::icontains(reason, words); });
}

}  // namespace

std::int64_t code_of(ComputeUnits units) {
  switch (units) {
    case ComputeUnits::cpu_only: return 0;
    case ComputeUnits::cpu_and_gpu: return 1;
    case ComputeUnits::all: return 2;
    case ComputeUnits::cpu_and_neural_engine:
    case ComputeUnits::neural_engine: break;
  }
  return 3;
}

std::int64_t array_code_of(DataType type) {
  for (const ArrayType& known : array_types) {
    if (known.type == type) return known.code;
  }
  throw Error(ErrorCode::invalid_input, "Core ML has no array of {}.", name_of(type));
}

DataType array_type_of(std::int64_t code) {
  for (const ArrayType& known : array_types) {
    if (known.code == code) return known.type;
  }
  return DataType::unknown;
}

EngineInfo describe_engine(const std::vector<Device>& devices) {
  EngineInfo engine{.devices = devices};
  const auto lacks = [&](Device device) { return std::ranges::find(devices, device) == devices.end(); };
  for (const ComputeUnits units : core_ml_compute_units) {
    if (allows_neural_engine(units) && lacks(Device::ane)) {
      // On a virtual Mac, a load that was allowed the Neural Engine has hung for half an hour.
      engine.withheld_compute_units[name_of(units)] =
          "Core ML finds no Neural Engine here, as on an Intel Mac or in a virtual machine.";
    } else if (units == ComputeUnits::cpu_and_gpu && lacks(Device::gpu)) {
      engine.withheld_compute_units[name_of(units)] = "Core ML finds no GPU here.";
    } else {
      engine.compute_units.push_back(units);
    }
  }
  return engine;
}

std::optional<std::string> function_to_select(const LaunchRequest& request) {
  return request.model.functions ? std::optional<std::string>(request.job.function) : std::nullopt;
}

std::string function_that_runs(const LaunchRequest& request) {
  return request.job.function.value_or(request.model.default_function.value_or("main"));
}

std::string without_opset(const std::string& operator_name) {
  return operator_name.substr(operator_name.rfind('.') + 1);
}

bool is_constant(const std::string& type) {
  return type == "const" || type.starts_with("constexpr_");
}

void require_compiled_model(const std::filesystem::path& path) {
  if (path.extension() == ".mlmodelc" && std::filesystem::is_regular_file(path / "coremldata.bin")) return;
  throw Error(ErrorCode::invalid_model,
              "Core ML can load only a compiled .mlmodelc, with its coremldata.bin.");
}

void throw_refusal(ErrorCode code, std::string_view action, const std::string& reason) {
  if (tells_of_a_full_disk(reason)) {
    throw Error(
        ErrorCode::disk_full,
        "Core ML could not {}, because the disk is full. Free some space. Each cold load also grows a system "
        "cache that aneprof cannot clear, which --no-cold avoids. It said: {}",
        action, reason);
  }
  const bool blames_the_function = reason.find("functionName") != std::string::npos;
  throw Error(
      code, "Core ML could not {}. It said: {}{}", action, reason,
      blames_the_function ? " Core ML also says this when compiling for the Neural Engine fails." : "");
}

}  // namespace aneprof::coreml
