#pragma once

#include "server/jobs/admission/admission.hpp"

namespace aneprof {

// Admits each job, and on a branch turns a profile into a comparison with its base. A job that is refused
// becomes an entry that says why.
NewBatch admit_batch(const BatchRequest& request, const AdmissionContext& admission);

}  // namespace aneprof
