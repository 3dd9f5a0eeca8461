#pragma once

#include "clients/cli/invocation.hpp"

namespace aneprof {

// Prints it as --json or --format asks, and writes each --report. Jobs that are no batch print as a list.
void put_out_reports(const Invocation& invocation, const Batch& batch);

}  // namespace aneprof
