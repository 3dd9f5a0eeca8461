#pragma once

#include "core/values/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Metric, predict_ms, cold_compile_ms, warm_compile_ms, peak_memory_bytes, size_bytes,
                        ane_percent)

// Whether measuring it again gives the same value.
constexpr bool is_exact(Metric metric) {
  return metric == Metric::size_bytes || metric == Metric::ane_percent;
}

constexpr bool is_worse(Metric metric, double before, double after) {
  return metric == Metric::ane_percent ? after < before : after > before;
}

}  // namespace aneprof
