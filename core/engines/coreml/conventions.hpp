#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/data_type.hpp"
#include "core/protocol/launch.hpp"

// These functions express Core ML's constants and quirks as plain C++ values.
namespace aneprof::coreml {

// Returns the MLComputeUnits value.
std::int64_t code_of(ComputeUnits units);
// Returns the MLMultiArrayDataType value. Throws Error(invalid_input) for a type that has none.
std::int64_t array_code_of(DataType type);
DataType array_type_of(std::int64_t code);

// Reports which compute units are worth loading on a Mac with these devices.
EngineInfo describe_engine(const std::vector<Device>& devices);

// Returns the argument of setFunctionName:. Core ML refuses even "main" for a model with one function.
std::optional<std::string> function_to_select(const LaunchRequest& request);
std::string function_that_runs(const LaunchRequest& request);

// Strips the opset prefix, so that "ios17.conv" becomes "conv".
std::string without_opset(const std::string& operator_name);
bool is_constant(const std::string& type);

// Throws unless `path` is an .mlmodelc. Asked to plan anything else, Core ML aborts from its own queue.
void require_compiled_model(const std::filesystem::path& path);

// Throws Core ML's message as an Error, with advice where the message misleads. `action` is a phrase such as
// "load the model".
[[noreturn]] void throw_refusal(ErrorCode code, std::string_view action, const std::string& reason);

}  // namespace aneprof::coreml
