#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// A test case for each benchmark. A failed gate is a failure, and what could not be checked an error.
std::string junit_xml(const Batch& batch);

}  // namespace aneprof
