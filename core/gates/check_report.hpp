#pragma once

#include "core/documents/fallback.hpp"

namespace aneprof {

// Adds the graph's findings for one function. With `adds_causes`, a cause of fallback that has much of the
// cost becomes a finding too.
void add_prediction(ModelCheck& check, const Fallback& prediction, bool adds_causes);

void add_findings(ModelCheck& check, std::vector<CheckFinding> findings,
                  const Omittable<std::string>& function);

// Sorts the findings, with the errors first, and says whether the model passed.
void settle(ModelCheck& check);

// Turns each error of loading into a warning, for a model that Core ML has just loaded.
void note_that_it_loaded(std::vector<CheckFinding>& findings);

// Returns the first finding that passes the test, and that `base` has no like of. Returns null if there is
// none.
const CheckFinding* find_finding(const Omittable<ModelCheck>& check, bool (*test)(const CheckFinding&),
                                 const Omittable<ModelCheck>& base = std::nullopt);

}  // namespace aneprof
