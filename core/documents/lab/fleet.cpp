#include "core/documents/lab/fleet.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>

namespace aneprof {
namespace {

std::string trait(std::string_view kind, const std::string& value) {
  return fmt::format("the {} {:?}", kind, value);
}

std::string plain_chip(const std::string& chip) {
  constexpr std::string_view maker = "apple ";
  const std::string name = boost::algorithm::to_lower_copy(boost::algorithm::trim_copy(chip));
  return name.starts_with(maker) ? name.substr(maker.size()) : name;
}

void add_engine_offers(const std::vector<EngineInfo>& engines, Traits& offers) {
  std::set<ModelFormat> taken;
  for (const EngineInfo& engine : engines) {
    if (!engine.available) continue;
    offers.insert(engine_trait(engine.name));
    if (std::ranges::count(engine.devices, Device::ane) > 0) offers.insert(neural_engine_trait);
    for (const ModelFormat format : engine.formats) {
      if (taken.insert(format).second) offers.insert(default_engine_trait(engine.name, format));
    }
  }
}

}  // namespace

FleetMachine fleet_machine_of(const Machine& machine, const std::vector<std::string>& labels) {
  return {.name = machine.name,
          .chip = machine.chip,
          .memory_bytes = machine.memory_bytes,
          .os = machine.os,
          .os_version = machine.os_version,
          .os_build = machine.os_build,
          .labels = labels,
          .aneprof_version = machine.aneprof_version,
          .engines = machine.engines};
}

Traits offers_of(const FleetMachine& machine) {
  const std::string chip = plain_chip(machine.chip);
  Traits offers = {trait("name", machine.name), trait("chip", chip), trait("OS version", machine.os_build)};
  // "m4" is any M4, and "apple m4" the one that is neither Pro nor Max.
  if (machine.chip.starts_with("Apple ")) {
    offers.insert(trait("chip", chip.substr(0, chip.find(' '))));
    offers.insert(trait("chip", "apple " + chip));
  }
  const std::string version = machine.os_version + '.';
  for (std::size_t dot = version.find('.'); dot != std::string::npos; dot = version.find('.', dot + 1)) {
    offers.insert(trait("OS version", version.substr(0, dot)));
  }
  for (const std::string& label : machine.labels) {
    offers.insert(trait("label", label));
  }
  add_engine_offers(machine.engines, offers);
  return offers;
}

Traits needs_of(const MachineChoice& choice) {
  Traits needs;
  if (choice.chip)
    needs.insert(trait("chip", boost::algorithm::to_lower_copy(boost::algorithm::trim_copy(*choice.chip))));
  if (choice.os_version) needs.insert(trait("OS version", *choice.os_version));
  if (choice.machine) needs.insert(trait("name", *choice.machine));
  for (const std::string& label : choice.labels.value_or(std::vector<std::string>())) {
    needs.insert(trait("label", label));
  }
  return needs;
}

bool suits(const FleetMachine& machine, const MachineChoice& choice) {
  const Traits needs = needs_of(choice);
  return needs.empty() || std::ranges::includes(offers_of(machine), needs);
}

std::string engine_trait(const std::string& engine) {
  return trait("engine", engine);
}

std::string default_engine_trait(const std::string& engine, ModelFormat format) {
  return fmt::format("{} first for an .{}", engine_trait(engine), name_of(format));
}

}  // namespace aneprof
