#include "server/fleet/engine_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

bool contains(const auto& values, const auto& value) {
  return std::ranges::find(values, value) != values.end();
}

std::string unavailability(const EngineInfo& engine) {
  return fmt::format("The {} engine is unavailable: {}", engine.name, engine.reason.value_or(""));
}

bool takes_option(const EngineInfo& engine, const std::string& option) {
  return engine.options && contains(*engine.options, option);
}

// Returns why the engine cannot take the format here, or null if the engine never handles that format.
std::optional<std::string> obstacle_to(ModelFormat format, const EngineInfo& engine) {
  if (engine.withheld_formats && engine.withheld_formats->contains(name_of(format))) {
    return fmt::format("The {} engine cannot take an .{} here: {}", engine.name, name_of(format),
                       engine.withheld_formats->at(name_of(format)));
  }
  if (contains(engine.formats, format)) return unavailability(engine);
  return std::nullopt;
}

// Refuses another engine's option, which would do nothing but would still start a history series of its own.
void require_own_options(const EngineOptions& options, const EngineInfo& engine, const Machine& machine) {
  for (const auto& [option, value] : texts_of(options)) {
    if (takes_option(engine, option)) continue;
    std::vector<std::string> owners;
    for (const EngineInfo& other : machine.engines) {
      if (takes_option(other, option)) owners.push_back(other.name);
    }
    throw Error(ErrorCode::invalid_request,
                "`engine_options.{}` is for the {} engine, and this model would run on {}.", option,
                fmt::join(owners, " or "), engine.name);
  }
}

EngineInfo as_offered_for(ModelFormat format, EngineInfo engine) {
  if (!engine.acceleration || contains(engine.acceleration->formats, format)) return engine;
  engine.acceleration.reset();
  engine.devices = {Device::cpu};
  engine.compute_units = {ComputeUnits::cpu_only};
  return engine;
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

EngineInfo choose_engine(const JobRequest& request, ModelFormat format, const Machine& machine) {
  std::vector<std::string> reasons;
  for (const EngineInfo& engine : machine.engines) {
    if (request.engine && *request.engine != engine.name) continue;
    if (engine.available && contains(engine.formats, format)) {
      require_own_options(request.engine_options, engine, machine);
      return as_offered_for(format, engine);
    }
    if (const std::optional<std::string> obstacle = obstacle_to(format, engine)) {
      reasons.push_back(*obstacle);
    } else if (request.engine) {
      reasons.push_back(fmt::format("The {} engine does not take an .{}.", engine.name, name_of(format)));
    }
  }
  throw Error(ErrorCode::engine_unavailable, "{}", fmt::join(reasons, " "));
}

std::vector<ComputeUnits> default_compute_units(const EngineInfo& engine) {
  std::vector<ComputeUnits> settings;
  std::ranges::copy_if(every_compute_units, std::back_inserter(settings), [&](ComputeUnits units) {
    return contains(engine.compute_units, units) || engine.withheld_compute_units.contains(name_of(units));
  });
  return settings;
}

ComputeUnits counterpart_of(ComputeUnits units, const EngineInfo& engine) {
  if (contains(engine.compute_units, units) || engine.compute_units.empty()) return units;
  if (units == ComputeUnits::neural_engine) return engine.compute_units.back();
  return allows_neural_engine(units) && contains(engine.compute_units, ComputeUnits::neural_engine)
             ? ComputeUnits::neural_engine
             : units;
}

std::optional<Failure> reason_not_offered(const EngineInfo& engine, ComputeUnits units) {
  if (contains(engine.compute_units, units)) return std::nullopt;
  if (engine.withheld_compute_units.contains(name_of(units))) {
    return make_failure(ErrorCode::compute_units_unavailable,
                        engine.withheld_compute_units.at(name_of(units)));
  }
  std::vector<std::string> offered;
  std::ranges::transform(engine.compute_units, std::back_inserter(offered), name_of<ComputeUnits>);
  const Omittable<std::string> lack = engine.acceleration.value_or(Acceleration()).reason;
  return make_failure(ErrorCode::compute_units_unavailable,
                      fmt::format("On this machine the {} engine offers {}, and not {}.{}", engine.name,
                                  fmt::join(offered, ", "), name_of(units), lack ? ' ' + *lack : ""));
}

}  // namespace aneprof
