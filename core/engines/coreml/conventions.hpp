#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/data_type.hpp"
#include "core/protocol/launch.hpp"

// Core ML's numbers and habits, as plain values.
namespace aneprof::coreml {

// MLComputeUnits.
std::int64_t code_of(ComputeUnits units);
// MLMultiArrayDataType. Throws Error(invalid_input) for a type that has none.
std::int64_t array_code_of(DataType type);
DataType array_type_of(std::int64_t code);

// Which settings are worth loading on a Mac with these devices.
EngineInfo describe_engine(const std::vector<Device>& devices);

// What to give setFunctionName:. Core ML refuses any name, even "main", for a model with one function.
std::optional<std::string> function_to_select(const LaunchRequest& request);
std::string function_that_runs(const LaunchRequest& request);

// "ios17.conv" is a conv.
std::string without_opset(const std::string& operator_name);
bool is_constant(const std::string& type);

// Core ML aborts the process, from a queue of its own, if asked for the plan of anything else.
void require_compiled_model(const std::filesystem::path& path);

// Turns what Core ML said into our error, with advice where its words mislead. `action` is such as "load the
// model".
[[noreturn]] void throw_refusal(ErrorCode code, std::string_view action, const std::string& reason);

}  // namespace aneprof::coreml
