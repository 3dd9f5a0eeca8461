#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

std::string bencher_json(const Batch& batch);
std::string action_benchmark_json(const Batch& batch);
std::string google_benchmark_json(const Batch& batch);

}  // namespace aneprof
