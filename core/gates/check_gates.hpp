#pragma once

#include "core/documents/job.hpp"

namespace aneprof {

// This is the gate of a check job.
Gate gate_of_check(const ModelCheck& check);

// Fails for an error that the base lacks. Whoever accepts the `outputs` gate accepts wrong numbers here too.
Gate check_gate_of(const JobResult& result, const JobRequest& request);

// A model that will not load fails the `check` gate, whatever gates were asked for, and passes no other.
void overrule_if_unloadable(std::vector<Gate>& gates, const JobResult& result, const JobRequest& request);

// Turns a pass of the predicted placement into "unchecked" if a finding casts doubt on the whole prediction.
void weigh_doubt(Gate& gate, const CheckFinding* doubt);

}  // namespace aneprof
