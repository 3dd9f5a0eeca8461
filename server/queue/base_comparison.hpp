#pragma once

#include <optional>

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/base_finder.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Turns an admitted profile into a comparison with a record, and notes the action in `entry`. If that cannot
// be done, it returns the profile, and the entry's `detail` says why. Returns null if no job is needed.
std::optional<NewJob> compare_with_record(NewJob profile, const FoundRecord& found, bool compare_unchanged,
                                          BaseFinder& finder, const AdmissionContext& admission,
                                          BatchEntry& entry);

}  // namespace aneprof
