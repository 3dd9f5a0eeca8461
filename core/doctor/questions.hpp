#pragma once

#include "core/doctor/evidence.hpp"

namespace aneprof {

// Lists the questions about Core ML that no public source answers, with any answer that the evidence gives.
std::vector<OpenQuestion> answer_open_questions(const Evidence& evidence);

}  // namespace aneprof
