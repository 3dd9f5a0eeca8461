#include "core/engines/ane/kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/engines/objc/foundation.hpp"
#include "core/fallback/analysis.hpp"
#include "core/fallback/cost_estimate.hpp"
#include "core/model/coreml/mil_text_interface.hpp"
#include "core/system/files.hpp"

namespace aneprof::ane {
namespace {

using namespace objc;

// Surfaces under about 49 kB have been seen to fail with status 0x1d.
constexpr std::int64_t smallest_surface_bytes = std::int64_t{64} * 1024;

DataType type_of(const Feature& feature) {
  return data_type_named(feature.dtype.value_or(""));
}

Rows rows_of(const Feature& feature) {
  const Shape& shape = feature.shape.value();
  const std::int64_t row_bytes = byte_count(type_of(feature), {shape.empty() ? 1 : shape.back()});
  return {.count = row_bytes == 0 ? 0 : byte_count(type_of(feature), shape) / row_bytes,
          .size_bytes = row_bytes};
}

// The framework needs one allocation size for all of a request's inputs, and one for all of its outputs.
Ports make_ports(const std::vector<Feature>& features) {
  std::int64_t allocated_bytes = smallest_surface_bytes;
  for (const Feature& feature : features) {
    const Rows rows = rows_of(feature);
    allocated_bytes =
        std::max(allocated_bytes, byte_count(DataType::int8, {rows.count, rows.stride_bytes()}));
  }
  Ports ports;
  for (const Feature& feature : features) {
    ports.emplace(feature.name, Port{.type = type_of(feature),
                                     .shape = feature.shape.value(),
                                     .surface = Surface(rows_of(feature), allocated_bytes)});
  }
  return ports;
}

Object surfaces_of(const Ports& ports) {
  std::vector<Object> surfaces;
  for (const auto& [name, port] : ports) {
    surfaces.push_back(port.surface.wrapped());
  }
  return make_array(surfaces);
}

Object indices_of(const Ports& ports) {
  std::vector<std::int64_t> indices(ports.size());
  std::iota(indices.begin(), indices.end(), 0);
  return make_integer_array(indices);
}

Omittable<double> flop_count_of(const CoreMlModel& model) {
  double count = 0;
  for (const OpFacts& op : list_op_facts(flow_of(model, std::nullopt))) {
    if (!op.operation->blocks.empty()) return std::nullopt;
    count += 2 * multiply_adds(op);
  }
  return count > 0 ? Omittable<double>(count) : std::nullopt;
}

std::string predicted_causes(const CoreMlModel& model, const std::string& chip) {
  constexpr std::size_t most_ops = 3;
  const Fallback fallback =
      analyse_fallback({.model_path = model.text_file,
                        .model = {.format = ModelFormat::mil},
                        .job = {.chip = chip_of({.chip = chip}).value_or(default_chip)}});
  std::vector<std::string> causes;
  for (const FallbackReason& reason : fallback.reasons) {
    if (!is_cause(reason)) continue;
    causes.push_back(
        fmt::format("{} ({}{}): {} {}", reason.code, fmt::join(reason.ops | std::views::take(most_ops), ", "),
                    reason.ops.size() > most_ops ? " and more" : "", reason.summary, reason.fix));
  }
  if (causes.empty()) return "aneprof's rules predict no cause.";
  return fmt::format("aneprof predicts: {}", fmt::join(causes, " "));
}

ReadyProgram make_ready(const CoreMlModel& model, CompileCache& cache, const LaunchRequest& request) {
  const TemporaryDirectory made_weights(request.cache_directory);
  try {
    return cache.load(ProgramFiles::of(model, made_weights.path()));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile_failed) throw;
    const std::string_view words = error.what();
    throw Error(error.code(), "{}{} {}", words, words.ends_with('.') ? "" : ".",
                predicted_causes(model, request.chip));
  }
}

}  // namespace

Signature signature_of_kernel(const CoreMlModel& model) {
  const auto refuse = [](std::string_view trait) {
    throw Error(ErrorCode::unsupported_model, "The ane engine takes no {}. The coreml engine may run it.",
                trait);
  };
  if (!model.program || model.text_file.empty()) refuse("model without a model.mil of its own");
  if (model.program.value().functions.size() > 1) refuse("program with several functions");
  Signature signature = signature_of_text(model.description.name, function_of(model, std::nullopt), {});
  if (!signature.states.empty()) refuse("program with state");
  for (const auto* features : {&signature.inputs, &signature.outputs}) {
    for (const Feature& feature : *features) {
      if (facts_of(type_of(feature)).bits < 8)
        refuse(fmt::format("value of the type that {:?} has", feature.name));
      if (!feature.shape || std::ranges::count(*feature.shape, unknown_size) > 0)
        refuse(fmt::format("flexible shape, which {:?} has", feature.name));
    }
  }
  return signature;
}

Kernel::Kernel(const CoreMlModel& model, CompileCache& cache, const LaunchRequest& request) {
  const AutoreleasePool pool;
  const Signature signature = signature_of_kernel(model);
  ready_ = make_ready(model, cache, request);
  ready_.times.flop_count = flop_count_of(model);
  inputs_ = make_ports(signature.inputs);
  outputs_ = make_ports(signature.outputs);
  request_ = send(sel::make_request, surfaces_of(inputs_), indices_of(inputs_), surfaces_of(outputs_),
                  indices_of(outputs_), nullptr, nullptr, send(sel::number_with_integer, 0));
  if (request_ == nullptr) throw Error(ErrorCode::load_failed, "The framework gave no request.");
}

}  // namespace aneprof::ane
