#pragma once

#include <string>

#include "core/system/descriptor.hpp"
#include "server/models/model_library.hpp"

namespace aneprof {

// Returns the model's name with its ending, in characters that are safe in a header and in any file system.
std::string file_name_of(const ModelDescription& model);

// Returns an open zip of the model's files. The file has no name, so it is gone once it is closed.
Descriptor zip_of(const ModelDescription& model, const ModelLibrary& library, const BlobStore& blobs,
                  const std::filesystem::path& scratch);

}  // namespace aneprof
