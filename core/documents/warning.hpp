#pragma once

#include <string>
#include <utility>

#include "core/values/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(WarningCode, non_finite_output, drift, assumed_shape, plan_failed,
                        details_unavailable, cold_not_slower, ane_compile_failed, engine_complaint,
                        outputs_unread, suspect_timing, throttled, test_double, accuracy_failed, unread_file,
                        unsettled, disturbed, recompiled, file_not_kept, not_used, not_recorded, own_history,
                        other_device, old_producer, outside_partitions)

struct Warning {
  std::string code;
  std::string message;
};

inline Warning make_warning(WarningCode code, std::string message) {
  return {.code = name_of(code), .message = std::move(message)};
}

}  // namespace aneprof
