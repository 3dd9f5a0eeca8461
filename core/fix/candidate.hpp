#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/documents/fix.hpp"
#include "core/fix/rewriter_process.hpp"
#include "core/system/files.hpp"

namespace aneprof {

// Holds what calls for one rewrite.
struct Call {
  std::set<std::string> codes;
  std::set<std::string> ops;
  // This is set if only a run can show whether the rewrite has helped.
  bool is_from_a_run = false;
};

// Holds one output's agreement with the original in float32, in float32 too, and with float16 simulated.
struct OutputProof {
  OutputAccuracy wide;
  OutputAccuracy rounded;
};

struct ModelOnDisk {
  // The folder goes with the last candidate that has the model. The original has none.
  std::shared_ptr<TemporaryDirectory> folder;
  std::filesystem::path path;
  ModelDescription description;
};

// A candidate is the original, or a model that rewrites have made of it, with all that is known of it.
struct Candidate {
  std::map<PartRole, ModelOnDisk> parts;
  ModelCheck check;
  // By the code of a rule, this counts the ops at fault, in the function that has the most. Causes of
  // fallback are left out, since they show in the share.
  std::map<std::string, std::int64_t> faults;
  std::set<std::string> faults_of_a_run;
  // The key is the rewrite's name.
  std::map<std::string, Call> calls;
  std::set<std::string> ops_on_the_cpu;
  // This is the mean of the cases' shares of the cost.
  double ane_percent = 0;

  // The rest is known only after a run. There is an entry in `agreements` for each case.
  bool was_run = false;
  std::vector<std::vector<OutputProof>> agreements;
  OpExtremes extremes;

  const ModelOnDisk& model() const { return parts.at(PartRole::model); }
};

}  // namespace aneprof
