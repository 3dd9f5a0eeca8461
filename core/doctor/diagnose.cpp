#include "core/doctor/diagnose.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "core/doctor/checks.hpp"
#include "core/doctor/questions.hpp"
#include "core/documents/result_detail.hpp"

namespace aneprof {
namespace {

// Removes the machine's name and private paths. This runs before the checks, so that none can quote them.
void anonymise(JobResult& result, const std::vector<std::string>& private_folders) {
  const auto clear = [&](std::optional<std::string>& text) {
    if (text) text = without_paths(*text, private_folders);
  };
  result.machine.name = "";
  for (EngineInfo& engine : result.machine.engines) {
    clear(engine.reason);
  }
  for (Measurement& measurement : result.measurements) {
    for (Warning& warning : measurement.warnings) {
      warning.message = without_paths(warning.message, private_folders);
    }
    if (!measurement.error) continue;
    measurement.error->detail = without_paths(measurement.error->detail, private_folders);
    clear(measurement.error->stdout_tail);
    clear(measurement.error->stderr_tail);
  }
}

}  // namespace

Diagnosis diagnose(Evidence evidence) {
  anonymise(evidence.first, evidence.private_folders);
  for (EngineTrial& trial : evidence.trials) {
    for (std::optional<std::string>* text : {&trial.engine.reason, &trial.failure}) {
      if (*text) *text = without_paths(**text, evidence.private_folders);
    }
  }
  evidence.first.machine.tools = evidence.tools;
  return {.machine = evidence.first.machine,
          .checks = run_checks(evidence),
          .questions = answer_open_questions(evidence),
          .measurements = with_detail(evidence.first, {}).measurements};
}

std::string without_paths(std::string text, const std::vector<std::string>& private_folders) {
  // The known folders go first, because they may contain spaces, which end a path in the scan below.
  for (const std::string& folder : private_folders) {
    if (folder.size() > 1) boost::algorithm::replace_all(text, folder, "/private/folder");
  }
  constexpr std::string_view separators = " \t\n\"'()";
  std::string cleared;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::max(std::min(text.find_first_of(separators, start), text.size()), start + 1);
    const std::string_view word = std::string_view(text).substr(start, end - start);
    const bool is_path = word.find('/') != std::string_view::npos;
    const bool is_the_systems = word.starts_with("/System/Library/");
    cleared += is_path && !is_the_systems ? "<path>" : word;
    start = end;
  }
  return cleared;
}

}  // namespace aneprof
