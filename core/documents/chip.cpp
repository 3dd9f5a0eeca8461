#include "core/documents/chip.hpp"

#include <algorithm>
#include <string>

namespace aneprof {

std::optional<Chip> chip_of(const Machine& machine) {
  for (const Chip chip : every_chip) {
    if ((machine.chip + ' ').starts_with("Apple M" + name_of(chip).substr(1) + ' ')) return chip;
  }
  return std::nullopt;
}

bool can_measure_fallback(const Machine& machine, const ModelDescription& model) {
  const auto engine = std::ranges::find(machine.engines, coreml_engine_name, &EngineInfo::name);
  return model.runnable && engine != machine.engines.end() && engine->available &&
         std::ranges::count(engine->devices, Device::ane) > 0 &&
         std::ranges::count(engine->formats, model.format) > 0;
}

}  // namespace aneprof
