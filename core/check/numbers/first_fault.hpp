#pragma once

#include <string>
#include <vector>

#include "core/model/dataflow/dataflow.hpp"
#include "core/model/graph/probe.hpp"

namespace aneprof {

constexpr std::string_view drift_code = "float16_drift";

struct FirstFault {
  std::string_view code;
  // This is null if no op stands out.
  const Reading* reading = nullptr;
  // This is a phrase that follows the op's name.
  std::string words;
};

// Returns the probes that find_first_fault() needs of the op.
std::vector<Probe> fault_probes_of(const Node& node);

// Names the op at which a run in float16 went wrong, given that its outputs did. Both runs have the same
// probes.
FirstFault find_first_fault(const std::vector<Reading>& wide, const std::vector<Reading>& rounded,
                            const std::function<const Node&(const Reading&)>& node_of);

}  // namespace aneprof
