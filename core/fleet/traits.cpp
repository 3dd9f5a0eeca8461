#include "core/fleet/traits.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace aneprof {
namespace {

std::string plain_chip(const std::string& chip) {
  constexpr std::string_view maker = "apple ";
  const std::string name = boost::algorithm::to_lower_copy(boost::algorithm::trim_copy(chip));
  return name.starts_with(maker) ? name.substr(maker.size()) : name;
}

void add_engine_offers(const std::vector<EngineInfo>& engines, Traits& offers) {
  std::set<ModelFormat> taken;
  for (const EngineInfo& engine : engines) {
    if (!engine.available) continue;
    offers.insert(Trait(TraitKind::engine, engine.name));
    if (std::ranges::count(engine.devices, Device::ane) > 0) offers.insert(Trait(TraitKind::neural_engine));
    for (const ModelFormat format : engine.formats) {
      if (taken.insert(format).second) offers.insert(default_engine_trait(engine.name, format));
    }
  }
}

std::string trait_text(const Trait& trait) {
  const std::size_t colon = trait.value.find(':');
  switch (trait.kind) {
    case TraitKind::neural_engine: return "a Neural Engine";
    case TraitKind::os_version: return fmt::format("the OS version {:?}", trait.value);
    case TraitKind::default_engine:
      return fmt::format("the engine {:?} first for an .{}", trait.value.substr(colon + 1),
                         trait.value.substr(0, colon));
    default: return fmt::format("the {} {:?}", name_of(trait.kind), trait.value);
  }
}

}  // namespace

Trait default_engine_trait(const std::string& engine, ModelFormat format) {
  return Trait(TraitKind::default_engine, name_of(format) + ':' + engine);
}

Traits offers_of(const FleetMachine& machine) {
  const std::string chip = plain_chip(machine.chip);
  Traits offers = {Trait(TraitKind::name, machine.name), Trait(TraitKind::chip, chip),
                   Trait(TraitKind::os_version, machine.os_build)};
  // "m4" matches any M4, and "apple m4" matches only the M4 that is neither Pro nor Max.
  if (machine.chip.starts_with("Apple ")) {
    offers.insert(Trait(TraitKind::chip, chip.substr(0, chip.find(' '))));
    offers.insert(Trait(TraitKind::chip, "apple " + chip));
  }
  const std::string version = machine.os_version + '.';
  for (std::size_t dot = version.find('.'); dot != std::string::npos; dot = version.find('.', dot + 1)) {
    offers.insert(Trait(TraitKind::os_version, version.substr(0, dot)));
  }
  for (const std::string& label : machine.labels) {
    offers.insert(Trait(TraitKind::label, label));
  }
  for (const ToolInfo& tool : machine.tools.value_or(std::vector<ToolInfo>())) {
    if (tool.state == ToolState::installed) offers.insert(Trait(TraitKind::tool, tool.name));
  }
  add_engine_offers(machine.engines, offers);
  return offers;
}

Traits needs_of(const MachineChoice& choice) {
  Traits needs;
  if (choice.chip)
    needs.insert(
        Trait(TraitKind::chip, boost::algorithm::to_lower_copy(boost::algorithm::trim_copy(*choice.chip))));
  if (choice.os_version) needs.insert(Trait(TraitKind::os_version, *choice.os_version));
  if (choice.machine) needs.insert(Trait(TraitKind::name, *choice.machine));
  for (const std::string& label : choice.labels.value_or(std::vector<std::string>())) {
    needs.insert(Trait(TraitKind::label, label));
  }
  return needs;
}

bool suits(const FleetMachine& machine, const MachineChoice& choice) {
  const Traits needs = needs_of(choice);
  return needs.empty() || std::ranges::includes(offers_of(machine), needs);
}

std::string traits_text(const Traits& traits) {
  return fmt::to_string(fmt::join(std::views::transform(traits, trait_text), " and "));
}

}  // namespace aneprof
