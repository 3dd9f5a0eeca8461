#include "server/queue/engine_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/documents/suggestion.hpp"

namespace aneprof {
namespace {

bool contains(const auto& values, const auto& value) {
  return std::ranges::find(values, value) != values.end();
}

std::string unavailability(const EngineInfo& engine) {
  return fmt::format("The {} engine is unavailable: {}", engine.name, engine.reason.value_or(""));
}

// An option that did nothing would still start a history series of its own.
void require_own_options(const EngineOptions& options, const EngineInfo& engine) {
  const auto require = [&](bool is_set, std::string_view option, std::string_view owner) {
    if (!is_set || engine.name == owner) return;
    throw Error(ErrorCode::invalid_request,
                "`engine_options.{}` is for the {} engine, and this job would run on {}.", option, owner,
                engine.name);
  };
  require(options.threads.has_value(), "threads", onnxruntime_engine_name);
  require(options.reshape_frequency.has_value(), "reshape_frequency", coreml_engine_name);
  require(options.specialization_strategy.has_value(), "specialization_strategy", coreml_engine_name);
  require(options.low_precision_gpu_accumulation.has_value(), "low_precision_gpu_accumulation",
          coreml_engine_name);
}

}  // namespace

void require_named_engine(const JobRequest& request, const Machine& machine) {
  if (!request.engine) return;
  std::vector<std::string> names;
  for (const EngineInfo& engine : machine.engines) {
    if (engine.name == *request.engine && engine.available) return;
    if (engine.name == *request.engine)
      throw Error(ErrorCode::engine_unavailable, "{}", unavailability(engine));
    names.push_back(engine.name);
  }
  throw Error(ErrorCode::engine_unavailable, "This daemon has no engine called {:?}. {}", *request.engine,
              suggest(*request.engine, names));
}

const EngineInfo& choose_engine(const JobRequest& request, ModelFormat format, const Machine& machine) {
  std::vector<std::string> reasons;
  for (const EngineInfo& engine : machine.engines) {
    if (request.engine && *request.engine != engine.name) continue;
    if (engine.available && contains(engine.formats, format)) {
      require_own_options(request.engine_options, engine);
      return engine;
    }
    reasons.push_back(engine.available
                          ? fmt::format("The {} engine does not take an .{}.", engine.name, name_of(format))
                          : unavailability(engine));
  }
  throw Error(ErrorCode::engine_unavailable, "{}", fmt::join(reasons, " "));
}

// The Neural Engine has been seen to take 0.8 s to reach its full clock.
double default_warmup_s(const EngineInfo& engine) {
  return engine.name == coreml_engine_name ? 1 : 0.2;
}

std::vector<ComputeUnits> default_compute_units(const EngineInfo& engine) {
  std::vector<ComputeUnits> settings;
  std::ranges::copy_if(every_compute_units, std::back_inserter(settings), [&](ComputeUnits units) {
    return contains(engine.compute_units, units) || engine.withheld_compute_units.contains(name_of(units));
  });
  return settings;
}

std::optional<Failure> reason_not_offered(const EngineInfo& engine, ComputeUnits units) {
  if (contains(engine.compute_units, units)) return std::nullopt;
  if (engine.withheld_compute_units.contains(name_of(units))) {
    return make_failure(ErrorCode::compute_units_unavailable,
                        engine.withheld_compute_units.at(name_of(units)));
  }
  std::vector<std::string> offered;
  std::ranges::transform(engine.compute_units, std::back_inserter(offered), name_of<ComputeUnits>);
  return make_failure(ErrorCode::compute_units_unavailable,
                      fmt::format("On this machine the {} engine offers {}, and not {}.", engine.name,
                                  fmt::join(offered, ", "), name_of(units)));
}

}  // namespace aneprof
