#pragma once

#include <optional>

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/base_finder.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Turns a profile that has been admitted into a comparison with a record, and tells the entry what it did.
// Where that cannot be done the profile stays, and the entry's `detail` says why. Nothing if no job is
// needed.
std::optional<NewJob> compare_with_record(NewJob profile, const FoundRecord& found, bool compare_unchanged,
                                          BaseFinder& finder, const AdmissionContext& admission,
                                          BatchEntry& entry);

}  // namespace aneprof
