#pragma once

#include "core/engines/engine.hpp"

namespace aneprof {

// Throws Error(engine_unavailable).
std::unique_ptr<Engine> start_engine(const std::string& name);

// Tries to start each engine that this build has, but for those that need allowing and are not.
std::vector<EngineInfo> probe_engines(const std::vector<std::string>& allowed);

// Any format, whoever reads it.
ModelDescription describe_any_model(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof
