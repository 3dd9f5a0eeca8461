#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"

namespace aneprof {

// The text and the Markdown reports lay out the same cells. A cell may contain a user's text.
std::vector<std::string> variant_columns(const VariantTable& table);
std::vector<std::string> variant_cells(const Variant& row);

// Returns the sentences that explain the table, and name the layers that each compression hurt most.
std::vector<std::string> variant_notes(const VariantTable& table);

std::string variants_text(const VariantTable& table);

}  // namespace aneprof
