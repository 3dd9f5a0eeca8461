#include "core/report/text/accuracy_text.hpp"

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

using enum Align;

std::vector<std::string> row_of(const std::string& setting, const OutputAccuracy& output) {
  std::string ranking;
  if (output.top1_percent) ranking = fmt::format("top-1 {:.0f}%", *output.top1_percent);
  if (output.top5_percent) ranking += fmt::format(", top-5 {:.0f}%", *output.top5_percent);
  if (output.equal_percent) ranking = percent_text(output.equal_percent) + " equal";
  if (output.against_itself) ranking += ranking.empty() ? "against itself" : ", against itself";
  return {setting,
          output.name,
          snr_text(output),
          output.cosine ? fmt::format("{:.4f}", *output.cosine) : "-",
          output.max_abs_error ? fmt::format("{:.3g}", *output.max_abs_error) : "-",
          std::to_string(output.nan_count),
          std::to_string(output.infinity_count),
          output.not_comparable.value_or(ranking)};
}

std::string reference_words(const Accuracy& accuracy) {
  if (accuracy.reference == ReferenceKind::self) return "the model itself in float32";
  if (accuracy.reference == ReferenceKind::outputs) return "the expected outputs";
  return printable(accuracy.reference_name.value_or("the reference")) + " in float32";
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

std::string snr_text(const OutputAccuracy& output) {
  if (output.not_comparable) return "not comparable";
  if (output.snr_db) return fmt::format("{:.1f} dB", *output.snr_db);
  if (output.new_non_finite_count) return "not finite";
  return output.exact ? "exact" : "-";
}

std::string accuracy_text(const JobResult& result, std::optional<double> min_snr_db) {
  Table table({left, left, right, right, right, right, right, left});
  table.add({"Compute units", "Output", "SNR", "Cosine", "Largest error", "NaN", "Infinite", ""});
  const Accuracy* any = nullptr;
  std::string verdicts;
  for (std::size_t place = 0; const Measurement* measurement : all_measurements(result)) {
    const std::string setting = setting_text(measurement->compute_units, shapes_at(result, place++));
    if (!measurement->accuracy) continue;
    const Accuracy& accuracy = *measurement->accuracy;
    if (any == nullptr || !any->first_overflow) any = &accuracy;
    for (const OutputAccuracy& output : accuracy.outputs) {
      table.add(row_of(setting, output));
    }
    if (accuracy.passed == false)
      verdicts += fmt::format("  FAILED: with {}, not every output reaches {:g} dB.\n", printable(setting),
                              min_snr_db.value_or(0));
  }
  if (any == nullptr) return "";
  const char* method =
      any->source == AccuracySource::simulated
          ? " Float16 was simulated by rounding each tensor, so Core ML's own figures will differ."
          : "";
  return fmt::format("\n  Accuracy against {}, on {}.{}\n{}{}{}", reference_words(*any),
                     count_text(any->samples, "sample", "samples"), method, table.text("  "),
                     any->first_overflow ? overflow_text(*any->first_overflow) : "", verdicts);
}

}  // namespace aneprof
