#pragma once

#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// Returns a single file's digest, or for a bundle the digest of its sorted paths and digests.
// docs/reference/api.md has the recipe.
Digest model_id(std::vector<ManifestFile> files);

}  // namespace aneprof
