#include "core/engines/registry.hpp"

#include <algorithm>

#include "core/model/describe.hpp"

namespace aneprof {

namespace {

std::vector<EngineKind> engine_kinds() {
#define ANEPROF_ENGINE(name) name##_engine(),
  return {
#include "core/engines/engine_list.inc"
  };
#undef ANEPROF_ENGINE
}

EngineInfo try_to_start(const EngineKind& kind, bool is_allowed) try {
  if (!kind.caution.empty() && !is_allowed) {
    return {.reason =
                fmt::format("It is switched off, because {}. Set allow-engines = [\"{}\"] in the daemon's "
                            "settings, and restart it.",
                            kind.caution, kind.name)};
  }
  EngineInfo info = kind.start()->info();
  info.available = true;
  return info;
} catch (const Error& error) {
  return {.reason = error.what()};
}

}  // namespace

std::unique_ptr<Engine> start_engine(const std::string& name) {
  for (const EngineKind& kind : engine_kinds()) {
    if (kind.name == name) return kind.start();
  }
  throw Error(ErrorCode::engine_unavailable, "There is no engine called {:?}.", name);
}

std::vector<EngineInfo> probe_engines(const std::vector<std::string>& allowed) {
  std::vector<EngineInfo> engines;
  for (const EngineKind& kind : engine_kinds()) {
    const bool is_allowed = std::ranges::count(allowed, kind.name) > 0;
    EngineInfo& info = engines.emplace_back(try_to_start(kind, is_allowed));
    info.name = kind.name;
    info.options = kind.options;
    if (!kind.caution.empty()) info.allowed = is_allowed;
    std::ranges::copy_if(kind.formats, std::back_inserter(info.formats), [&](ModelFormat format) {
      return !info.withheld_formats || !info.withheld_formats->contains(name_of(format));
    });
  }
  return engines;
}

ModelDescription describe_any_model(const std::filesystem::path& path, ModelFormat format) {
  for (const EngineKind& kind : engine_kinds()) {
    if (auto description = kind.describe != nullptr ? kind.describe(path, format) : std::nullopt)
      return std::move(*description);
  }
  return describe_model(path, format);
}

}  // namespace aneprof
