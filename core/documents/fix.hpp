#pragma once

#include <string>
#include <vector>

#include "core/documents/accuracy.hpp"
#include "core/documents/comparison.hpp"
#include "core/documents/model_check.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(RewriteStatus, kept, dropped, not_tried)
// A cut leaves a part that runs before the model, or after it.
BOOST_DEFINE_ENUM_CLASS(PartRole, before, model, after)

// By default, the outputs must be this close to those of the original in float32.
constexpr double least_snr_of_a_rewrite_db = 40;

// Holds the timing of a model against the same model with fewer rewrites.
struct Race {
  Comparison predict;
  bool test_double = false;
};

struct RewriteOutcome {
  std::string name;
  std::string summary;
  RewriteStatus status = RewriteStatus::not_tried;
  // This is a sentence on why it has that status.
  std::string reason;
  // The list has the first ops only, and `op_count` counts them all.
  std::vector<std::string> ops;
  std::int64_t op_count = 0;
  // These are the codes of the findings that it cured, or made fewer.
  std::vector<std::string> cured;
  // These are the outputs that are furthest from the original's float32: with float16 simulated, and without.
  Omittable<OutputAccuracy> agreement;
  Omittable<OutputAccuracy> float32_agreement;
  // Each is a sentence on inputs that are no longer valid, or on another price.
  std::vector<std::string> limits;
  Omittable<Race> race;
};

struct FixedModel {
  PartRole role = PartRole::model;
  Digest id;
  std::string name;
  std::vector<ManifestFile> files;
};

struct Fix {
  // The list is empty if no rewrite was kept.
  std::vector<FixedModel> models;
  ModelCheck before;
  ModelCheck after;
  std::vector<RewriteOutcome> rewrites;
  // These are the worst outputs of the original and of the result, against the original's float32.
  Omittable<OutputAccuracy> original_agreement;
  Omittable<OutputAccuracy> agreement;
  Omittable<Race> race;
  // Without a race, these say why the speed is not known, and give the command that would tell.
  Omittable<std::string> speed_unknown;
  Omittable<std::string> race_command;
  std::vector<std::string> notes;
};

inline bool was_kept(const RewriteOutcome& outcome) {
  return outcome.status == RewriteStatus::kept;
}

}  // namespace aneprof
