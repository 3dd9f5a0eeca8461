#pragma once

#include <filesystem>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// Hashes only the model's graph, interface and weights. `files` must list all of the model's files. Their
// digests stand in for the weights, so that the weights are not read.
Digest content_id_of(const std::filesystem::path& path, const ModelDescription& description,
                     const std::vector<ManifestFile>& files);

}  // namespace aneprof
