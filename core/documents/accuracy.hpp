#pragma once

#include <boost/describe/enum.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/values/omittable.hpp"

namespace aneprof {

// Outputs that are further than this from the expected ones are wrong. It is an error of a tenth.
constexpr double usual_least_snr_db = 20;

// Compares one output with its expected values, over all samples.
struct OutputAccuracy {
  std::string name;
  // The ratio is null where it would be plus or minus infinity, or cannot be computed.
  std::optional<double> snr_db;
  std::optional<double> max_abs_error;
  bool exact = false;
  std::int64_t nan_count = 0;
  std::int64_t infinity_count = 0;
  // This counts the values that are NaN or infinite where the expected ones are not.
  Omittable<std::int64_t> new_non_finite_count;
  // This is the lowest of the samples' cosines.
  Omittable<double> cosine;
  // These two are set only for an output that looks like scores.
  Omittable<double> top1_percent;
  Omittable<double> top5_percent;
  // This is set only for an output of whole numbers.
  Omittable<double> equal_percent;
  // This is set if only the samples with padded masks are as far off as `snr_db` says.
  Omittable<bool> worst_with_padding;
  // This is set if the expected values go by another name.
  Omittable<std::string> expected_name;
  // This is set if there are no expected values for this output.
  Omittable<bool> unpaired;
  // This is set if the reference has no values for this output, so the model in float32 stood in for it.
  Omittable<bool> against_itself;
  // This says why the expected values do not fit the output, which then has no figures.
  Omittable<std::string> not_comparable;
};

// Describes a float16 op whose result, computed in float32, is too large for float16.
struct Overflow {
  std::string name;
  std::string type;
  Omittable<std::string> stage;
  double magnitude = 0;
  // The op multiplies by a constant that is already infinite.
  Omittable<bool> infinite_factor;
};

BOOST_DEFINE_ENUM_CLASS(AccuracySource, measured, simulated)
// The expected values come from the model itself in float32, from another model, or from the user's files.
BOOST_DEFINE_ENUM_CLASS(ReferenceKind, self, model, outputs)

struct Accuracy {
  AccuracySource source = AccuracySource::measured;
  ReferenceKind reference = ReferenceKind::self;
  Omittable<std::string> reference_name;
  int samples = 1;
  std::vector<OutputAccuracy> outputs;
  std::optional<Overflow> first_overflow;
  // This is null unless the job set an accuracy gate, and that gate could be checked.
  std::optional<bool> passed;
};

// Returns whether the output has figures, which means that it was held against expected values.
inline bool was_compared(const OutputAccuracy& output) {
  return !output.unpaired && !output.not_comparable;
}

bool reaches(const OutputAccuracy& output, double least_snr_db);

// Returns the compared output that is furthest from its expected values, or null if none was compared.
const OutputAccuracy* worst_output(const std::vector<OutputAccuracy>& outputs);

// Returns the first reason why an output was not comparable, or why none was compared.
std::optional<std::string> gap_in(const std::vector<OutputAccuracy>& outputs);

// Returns words such as `"y" is at 33.1 dB (cosine 0.9998)`.
std::string figures_text(const OutputAccuracy& output);

}  // namespace aneprof
