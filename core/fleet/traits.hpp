#pragma once

#include <set>

#include "core/documents/lab/fleet.hpp"

namespace aneprof {

// These names are stored. `default_engine` is the engine that a machine picks for a format when a job names
// none.
BOOST_DEFINE_ENUM_CLASS(TraitKind, neural_engine, os_version, chip, engine, default_engine, label, name, tool)

// A trait is something that a machine offers and a job may need. A machine must offer all that a job needs.
struct Trait {
  explicit Trait(TraitKind its_kind, std::string its_value = "")
      : kind(its_kind), value(std::move(its_value)) {}

  TraitKind kind;
  std::string value;

  auto operator<=>(const Trait&) const = default;
};
using Traits = std::set<Trait>;

Trait default_engine_trait(const std::string& engine, ModelFormat format);

Traits offers_of(const FleetMachine& machine);
Traits needs_of(const MachineChoice& choice);
bool suits(const FleetMachine& machine, const MachineChoice& choice);

// Returns a phrase for a message, such as `the chip "m4" and the label "quiet"`.
std::string traits_text(const Traits& traits);

}  // namespace aneprof
