#pragma once

#include "core/engines/engine.hpp"

namespace aneprof {

// Throws Error(engine_unavailable).
std::unique_ptr<Engine> start_engine(const std::string& name);

// Tries to start each engine in this build, except opt-in engines that are not in `allowed`.
std::vector<EngineInfo> probe_engines(const std::vector<std::string>& allowed);

// Describes a model of any format, using an engine's reader or else core/model.
ModelDescription describe_any_model(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof
