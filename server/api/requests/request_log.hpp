#pragma once

#include "server/http/message.hpp"
#include "server/runtime/metrics.hpp"

namespace aneprof {

// Counts the response in the metrics, and logs a line for it.
void record_answer(const RequestTrace& trace, const Response& response, double seconds, Metrics& metrics);

}  // namespace aneprof
