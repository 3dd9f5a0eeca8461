#pragma once

#include "core/documents/batch.hpp"

namespace aneprof {

// Returns the table for a finished batch that compares several models with one original, and otherwise none.
Omittable<VariantTable> variants_of(const Batch& batch);

}  // namespace aneprof
