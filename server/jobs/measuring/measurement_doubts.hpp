#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// The reasons not to take a measurement at its word, on any engine. Each adds its warning at most once.

void note_test_double(Measurement& measurement);
void note_abandoned_load(Measurement& measurement, Timestamp abandoned_at);
void note_cooldown(Measurement& measurement, const Cooldown& cooldown);
void note_recompiled(LaunchResult& launch);
// Call it once every launch has run.
void note_throttling(Measurement& measurement);

}  // namespace aneprof
