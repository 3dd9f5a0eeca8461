#pragma once

#include <filesystem>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// A hash of the model's graph, interface and weights alone. `files` are all of its files, whose digests stand
// in for the weights, so that those are not read.
Digest content_id_of(const std::filesystem::path& path, const ModelDescription& description,
                     const std::vector<ManifestFile>& files);

}  // namespace aneprof
