#pragma once

#include "server/jobs/compare/pair_timing.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Runs both sides on the same samples, and says how far their outputs agree. Without `sample_inputs`, the
// samples are made up. A failed launch becomes the agreement's error.
OutputAgreement check_agreement(std::array<PairSide, 2>& sides, const std::vector<TensorFiles>& sample_inputs,
                                const JobRun& run);

// Float16 on one side stays well within this, which is an error of 3%.
constexpr double least_snr_of_agreement_db = 30;

}  // namespace aneprof
