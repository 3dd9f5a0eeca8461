#include "core/report/text/variants_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/accuracy_text.hpp"

namespace aneprof {

std::vector<std::string> variant_columns(const VariantTable& table) {
  return {"Model",
          "Size",
          "Predict",
          "Change",
          table.ane_source == FallbackSource::predicted ? "ANE, predicted" : "ANE",
          "SNR",
          "Cosine",
          "Top-1",
          "Unbeaten",
          "Gates"};
}

std::vector<std::string> variant_cells(const Variant& row) {
  std::vector<std::string> gates;
  gates.reserve(row.gates.size());
  for (const Gate& gate : row.gates) {
    gates.push_back(fmt::format("{} {}", gate.name, gate.accepted_by ? "accepted" : name_of(gate.status)));
  }
  if (gates.empty()) gates.emplace_back(row.job ? "passed" : "original");
  const bool is_placement_in_doubt =
      row.ane_percent && std::ranges::any_of(row.gates, [](const Gate& gate) {
        return gate.name == placement_gate && gate.status == GateStatus::unchecked;
      });
  return {
      row.model.name,
      row.size_bytes ? value_text(Metric::size_bytes, *row.size_bytes) : "-",
      milliseconds_text(row.predict_ms),
      row.job && row.ratio ? rise_text(*row.ratio) : "-",
      percent_text(row.ane_percent) + (is_placement_in_doubt ? " at best" : ""),
      row.accuracy ? snr_text(*row.accuracy) : "-",
      row.accuracy && row.accuracy->cosine ? fmt::format("{:.4f}", *row.accuracy->cosine) : "-",
      row.accuracy && row.accuracy->top1_percent ? fmt::format("{:.0f}%", *row.accuracy->top1_percent) : "-",
      row.unbeaten ? "yes" : "",
      fmt::to_string(fmt::join(gates, ", "))};
}

std::vector<std::string> variant_notes(const VariantTable& table) {
  std::vector<std::string> notes = {
      fmt::format(
          "Times are with {}. SNR, cosine and top-1 agreement are those of the worst output, against {}.",
          setting_text(table.compute_units, table.shapes), table.reference),
      "A model is unbeaten if no other matches it in size, speed, ANE share and accuracy, and beats it in "
      "one. It can still fail a gate."};
  for (const Variant& row : table.rows) {
    std::vector<std::string> layers;
    layers.reserve(row.most_hurt.size());
    for (const WeightDifference& weight : row.most_hurt) {
      layers.push_back(fmt::format("{} ({}, {:.1f} dB)", weight.op, weight.type, weight.snr_db));
    }
    if (!layers.empty())
      notes.push_back(fmt::format("In {}, compression changed the weights of these layers most: {}.",
                                  row.model.name, fmt::join(layers, ", ")));
  }
  return notes;
}

std::string variants_text(const VariantTable& table) {
  Table lines({Align::left, Align::right, Align::right, Align::right, Align::right, Align::right,
               Align::right, Align::right, Align::left, Align::left});
  lines.add(variant_columns(table));
  for (const Variant& row : table.rows) {
    lines.add(variant_cells(row));
  }
  std::string text = lines.text("  ");
  for (const std::string& note : variant_notes(table)) {
    text += fmt::format("  {}\n", printable(note));
  }
  return text;
}

}  // namespace aneprof
