#pragma once

#include <string>
#include <vector>

#include "core/fix/candidate.hpp"

namespace aneprof {

// Says how a candidate differs from the model that it was made from.
struct Gain {
  // These hold the codes of findings. Those of a run are known only once the candidate has been run.
  std::vector<std::string> cured;
  std::vector<std::string> caused;
  double points = 0;
};

Gain gain_between(const Candidate& before, const Candidate& after);

// Returns a sentence on what a kept rewrite has achieved.
std::string gain_text(const Gain& gain, const Candidate& before, const Candidate& after);

}  // namespace aneprof
