#include "core/report/text/accuracy_text.hpp"

#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

using enum Align;

std::vector<std::string> row_of(ComputeUnits units, const OutputAccuracy& output) {
  std::string snr = output.exact ? "exact" : "-";
  if (output.snr_db) snr = fmt::format("{:.1f} dB", *output.snr_db);
  return {name_of(units),
          output.name,
          snr,
          output.max_abs_error ? fmt::format("{:.3g}", *output.max_abs_error) : "-",
          std::to_string(output.nan_count),
          std::to_string(output.infinity_count)};
}

std::string overflow_text(const Overflow& overflow) {
  if (overflow.infinite_factor) {
    return fmt::format(
        "  The op {:?} multiplies by a constant that conversion made infinite, and zero times that is NaN. "
        "Mask with -1e4, or with select. The float32 run used a finite one.\n",
        overflow.name);
  }
  return fmt::format(
      "  The first op to overflow float16 is {:?} ({}{}): it reaches {:.3g}, and the limit is 65504. Keep it "
      "in float32, or scale its input down.\n",
      overflow.name, printable(overflow.type), overflow.stage ? ", in " + printable(*overflow.stage) : "",
      overflow.magnitude);
}

}  // namespace

std::string accuracy_text(const std::vector<Measurement>& measurements, std::optional<double> min_snr_db) {
  Table table({left, left, right, right, right, right});
  table.add({"Compute units", "Output", "SNR", "Largest error", "NaN", "Infinite"});
  const Accuracy* any = nullptr;
  std::string verdicts;
  for (const Measurement& measurement : measurements) {
    if (!measurement.accuracy) continue;
    any = &*measurement.accuracy;
    for (const OutputAccuracy& output : any->outputs) {
      table.add(row_of(measurement.compute_units, output));
    }
    if (any->passed == false)
      verdicts += fmt::format("  FAILED: with {}, not every output reaches {:g} dB.\n",
                              name_of(measurement.compute_units), min_snr_db.value_or(0));
  }
  if (any == nullptr) return "";
  const char* method = any->source == AccuracySource::simulated
                           ? ", simulated by rounding each float16 tensor. Core ML's own will differ"
                           : "";
  return fmt::format("\n  Accuracy against float32{}.\n{}{}{}", method, table.text("  "),
                     any->first_overflow ? overflow_text(*any->first_overflow) : "", verdicts);
}

}  // namespace aneprof
