#include "core/documents/chip.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <regex>
#include <string>

namespace aneprof {

// The compiler has one target for both chips of each pair, up to the A18 and the M5. The A19 and the M6 have
// later targets, in which no new op or limit has been found.
Chip ruling_chip_of(Chip chip) {
  switch (chip) {
    case Chip::m1:
    case Chip::a14: return Chip::m1;
    case Chip::m2:
    case Chip::a15: return Chip::m2;
    case Chip::m3:
    case Chip::a16: return Chip::m3;
    case Chip::m4:
    case Chip::a17: return Chip::m4;
    case Chip::m5:
    case Chip::m6:
    case Chip::a18:
    case Chip::a19: break;
  }
  return Chip::m5;
}

int ios_version_of(const std::optional<OperatingSystem>& system) {
  if (!system) return newest_ios_version;
  const std::string name = name_of(*system);
  const int number = std::stoi(name.substr(name.size() - 2));
  // Until both took the number 26, macOS was three behind iOS.
  return name.starts_with("macos") && number < 26 ? number + 3 : number;
}

std::optional<OperatingSystem> system_of(const Machine& machine) {
  return enum_named<OperatingSystem>(boost::algorithm::to_lower_copy(machine.os) +
                                     machine.os_version.substr(0, machine.os_version.find('.')));
}

std::optional<Chip> chip_of(const Machine& machine) {
  for (const Chip chip : every_chip) {
    if ((machine.chip + ' ').starts_with("Apple " + boost::algorithm::to_upper_copy(name_of(chip)) + ' '))
      return chip;
  }
  return std::nullopt;
}

std::optional<Chip> chip_of_device(const std::string& name) {
  // A longer name comes before any name that it starts with.
  constexpr auto phones = std::to_array<std::pair<std::string_view, Chip>>({{"iPhone 12", Chip::a14},
                                                                            {"iPhone 13", Chip::a15},
                                                                            {"iPhone 14 Pro", Chip::a16},
                                                                            {"iPhone 14", Chip::a15},
                                                                            {"iPhone 15 Pro", Chip::a17},
                                                                            {"iPhone 15", Chip::a16},
                                                                            {"iPhone 16", Chip::a18},
                                                                            {"iPhone 17", Chip::a19},
                                                                            {"iPhone Air", Chip::a19}});
  for (const auto& [start, chip] : phones) {
    if (name.starts_with(start)) return chip;
  }
  std::smatch found;
  if (!std::regex_search(name, found, std::regex(R"(\b(M\d|A\d\d)\b)"))) return std::nullopt;
  return enum_named<Chip>(boost::algorithm::to_lower_copy(found.str()));
}

bool can_measure_fallback(const Machine& machine, const ModelDescription& model) {
  const auto engine = std::ranges::find(machine.engines, runtime_of(model.format).engine, &EngineInfo::name);
  return (model.runnable || model.weights_withheld) && engine != machine.engines.end() && engine->available &&
         std::ranges::count(engine->devices, Device::ane) > 0 &&
         std::ranges::count(engine->formats, model.format) > 0;
}

}  // namespace aneprof
