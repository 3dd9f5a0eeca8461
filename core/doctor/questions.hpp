#pragma once

#include "core/doctor/evidence.hpp"

namespace aneprof {

// What no public source says about Core ML, with whatever answer this machine gave.
std::vector<OpenQuestion> answer_open_questions(const Evidence& evidence);

}  // namespace aneprof
