#pragma once

#include "server/models/model_library.hpp"

namespace aneprof {

// Says where a job finds its files, and where it may leave new files.
struct Workspace {
  ModelLibrary& models;
  const BlobStore& blobs;
  std::filesystem::path scratch;
  // Each engine has a subfolder of this folder that lasts from job to job.
  std::filesystem::path engine_caches;
};

}  // namespace aneprof
