#pragma once

#include "core/protocol/launch.hpp"

// The reasons not to take a measurement at its word. Each adds its warning at most once.
namespace aneprof {

void note_test_double(Measurement& measurement);
// `sign` is what the worker printed.
void note_ane_failure(Measurement& measurement, std::string_view sign);
void note_complaint(Measurement& measurement, std::string_view complaint);
void note_abandoned_load(Measurement& measurement, Timestamp abandoned_at);
void note_cooldown(Measurement& measurement, const Cooldown& cooldown);
void note_disturbed(LaunchResult& launch);
void note_recompiled(LaunchResult& launch);

// Once every launch has run. After a failed compile for the Neural Engine, this withdraws the placement.
void weigh_doubts(Measurement& measurement);

}  // namespace aneprof
