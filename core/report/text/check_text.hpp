#pragma once

#include <string>
#include <vector>

#include "core/documents/model_check.hpp"

namespace aneprof {

// Returns one sentence that says whether the model is fine, for the first line of a report.
std::string check_headline(const ModelCheck& check);

// Renders every finding with its cure, and what was not checked.
std::string check_text(const ModelCheck& check);

// Renders the findings briefly, for the top of another command's report.
std::string findings_summary(const std::vector<CheckFinding>& findings);
std::string finding_sentence(const CheckFinding& finding);

std::string recipes_text(const Omittable<std::vector<Recipe>>& recipes);

// Returns a phrase such as " with macos15 at x=1,512", or nothing for the default system and shapes.
std::string conditions_text(const Omittable<OperatingSystem>& system,
                            const Omittable<std::map<std::string, Shape>>& shapes);

}  // namespace aneprof
