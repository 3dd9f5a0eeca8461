#pragma once

#include <string>
#include <vector>

#include "core/documents/lab/queries.hpp"
#include "server/models/fallback_analyser.hpp"

namespace aneprof {

// Holds our prediction against the devices that an imported measurement names. The model is the one that the
// query gives, or else a stored one with the same name and ops. If there is no score, a warning says why.
Omittable<ScoredPrediction> score_prediction(const std::string& model_name, const JobResult& result,
                                             const ImportQuery& given, ModelLibrary& models,
                                             FallbackAnalyser& fallbacks, std::vector<std::string>& warnings);

}  // namespace aneprof
