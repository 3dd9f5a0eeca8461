#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// These functions note reasons to doubt a measurement, on any engine. Each adds its warning at most once.

void note_test_double(Measurement& measurement);
void note_abandoned_load(Measurement& measurement, Timestamp abandoned_at);
void note_cooldown(Measurement& measurement, const Cooldown& cooldown);
void note_recompiled(LaunchResult& launch);
// Call this once every launch has run.
void note_throttling(Measurement& measurement);

}  // namespace aneprof
