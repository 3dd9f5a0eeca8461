#pragma once

#include <vector>

#include "clients/cli/suite/checkout_files.hpp"
#include "clients/cli/suite/git_repository.hpp"
#include "core/documents/batch.hpp"

namespace aneprof {

// Adds the gates that the commits accept with a line such as "Aneprof-Accept: predict_ms, base". An unknown
// gate name only gets a notice, since a pushed commit is hard to amend. A line does not apply once its commit
// is reverted, nor to a model that may have changed after that commit.
void add_accepted_gates(BatchRequest& batch, const std::string& merge_base, const GitRepository& git,
                        const CheckoutFiles& files);

// Accepts only the gate `base`, for a run that records, where no other gate can be accepted.
void add_accepted_base_gate(BatchRequest& batch, const std::string& parent, const GitRepository& git);

}  // namespace aneprof
