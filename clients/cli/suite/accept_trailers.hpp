#pragma once

#include <vector>

#include "clients/cli/suite/checkout_files.hpp"
#include "clients/cli/suite/git_repository.hpp"
#include "core/documents/batch.hpp"

namespace aneprof {

// Adds the gates that the commits accept with a line such as "Aneprof-Accept: predict_ms, base". A name that
// is no gate's gets a notice and accepts nothing, since a commit that was pushed is hard to mend. A line does
// not hold once its commit is reverted, nor for a model that may have changed after it.
void add_accepted_gates(BatchRequest& batch, const std::string& merge_base, const GitRepository& git,
                        const CheckoutFiles& files);

// For a run that records, where no other gate can be accepted.
void add_accepted_base_gate(BatchRequest& batch, const std::string& parent, const GitRepository& git);

}  // namespace aneprof
