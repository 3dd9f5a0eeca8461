#pragma once

#include "server/http/message.hpp"
#include "server/runtime/metrics.hpp"

namespace aneprof {

// Counts the answer, and gives it a line in the log.
void record_answer(const RequestTrace& trace, const Response& response, double seconds, Metrics& metrics);

}  // namespace aneprof
