#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Chip, m1, m2, m3, m4, m5, m6, a14, a15, a16, a17, a18, a19)
BOOST_DEFINE_ENUM_CLASS(OperatingSystem, macos12, macos13, macos14, macos15, macos26, macos27, ios15, ios16,
                        ios17, ios18, ios26, ios27)

constexpr std::array every_chip = {Chip::m1,  Chip::m2,  Chip::m3,  Chip::m4,  Chip::m5,  Chip::m6,
                                   Chip::a14, Chip::a15, Chip::a16, Chip::a17, Chip::a18, Chip::a19};
// The M4 is the default because its rules have the most evidence.
constexpr Chip default_chip = Chip::m4;

constexpr int newest_ios_version = 27;

// Returns the Mac chip, from the M1 to the M5, whose rules apply to this chip's Neural Engine.
Chip ruling_chip_of(Chip chip);
inline bool is_phone_chip(Chip chip) {
  return chip >= Chip::a14;
}

// Returns the version of iOS that has the same Core ML. Without a system, that is the newest.
int ios_version_of(const std::optional<OperatingSystem>& system);
// Returns null unless the machine has a known version of macOS.
std::optional<OperatingSystem> system_of(const Machine& machine);

// Parses a chip name such as "Apple M2 Pro". Returns null for a chip that has no fallback rules.
std::optional<Chip> chip_of(const Machine& machine);

// Takes the model name of a phone, or of a tablet or a Mac that has its chip in its name.
std::optional<Chip> chip_of_device(const std::string& name);

// Returns whether the model's runtime on this machine can report which ops would run on a Neural Engine.
bool can_measure_fallback(const Machine& machine, const ModelDescription& model);

}  // namespace aneprof
