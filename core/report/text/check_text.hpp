#pragma once

#include <string>
#include <vector>

#include "core/documents/model_check.hpp"

namespace aneprof {

// Returns one sentence that says whether the model is fine, for the first line of a report.
std::string check_headline(const ModelCheck& check);

// Renders every finding with its cure, and what was not checked.
std::string check_text(const ModelCheck& check);
// Gives each finding in full, with its cure and its recipes.
std::string findings_text(const std::vector<CheckFinding>& findings);

// Returns the start of the command that tries this rewrite, with any flag that it needs.
std::string fix_command_for(const std::string& rewrite);
// Returns a line that offers the first of the rewrites, or nothing if there is none.
std::string rewrites_text(const Omittable<std::vector<std::string>>& rewrites);

// Renders the findings briefly, for the top of another command's report.
std::string findings_summary(const std::vector<CheckFinding>& findings);
std::string finding_sentence(const CheckFinding& finding);

std::string recipes_text(const Omittable<std::vector<Recipe>>& recipes);

// Returns a phrase such as " with macos15 at x=1,512", or nothing for the default system and shapes.
std::string conditions_text(const Omittable<OperatingSystem>& system,
                            const Omittable<std::map<std::string, Shape>>& shapes);

}  // namespace aneprof
