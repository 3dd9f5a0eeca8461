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
// The one with the most evidence.
constexpr Chip default_chip = Chip::m4;

// From a name such as "Apple M2 Pro". Nothing for a chip that has no rules.
std::optional<Chip> chip_of(const Machine& machine);

// Whether Core ML can be asked there where this model's ops would run on a Neural Engine.
bool can_measure_fallback(const Machine& machine, const ModelDescription& model);

}  // namespace aneprof
