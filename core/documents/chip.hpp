#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Chip, m1, m2, m3, m4, m5)

constexpr std::array every_chip = {Chip::m1, Chip::m2, Chip::m3, Chip::m4, Chip::m5};
// The M4 is the default because its rules have the most evidence.
constexpr Chip default_chip = Chip::m4;

// Parses a chip name such as "Apple M2 Pro". Returns null for a chip that has no fallback rules.
std::optional<Chip> chip_of(const Machine& machine);

// Returns whether Core ML on this machine can report which of the model's ops would run on a Neural Engine.
bool can_measure_fallback(const Machine& machine, const ModelDescription& model);

}  // namespace aneprof
