#pragma once

#include "server/models/model_library.hpp"

namespace aneprof {

// Where a job finds its files, and where it may leave new ones.
struct Workspace {
  ModelLibrary& models;
  const BlobStore& blobs;
  std::filesystem::path scratch;
  // Each engine has a folder there that lasts from job to job.
  std::filesystem::path engine_caches;
};

}  // namespace aneprof
