#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/documents/model.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Counts what one clean-up removed.
struct CleanUpReport {
  std::int64_t models = 0;
  std::int64_t files = 0;
  std::int64_t file_bytes = 0;
  std::int64_t job_details = 0;
};

// Lists a daemon's data at one moment: a copy of its database, and every file that the copy may refer to.
struct BackupManifest {
  Timestamp created_at;
  std::string aneprof_version;
  std::string machine;
  std::string database_id;
  Blob database;
  std::vector<Blob> files;
  Omittable<std::vector<Digest>> lost_files;
};

// Reports what a command did with a backup folder.
struct BackupSummary {
  std::string folder;
  Timestamp created_at;
  std::int64_t files = 0;
  std::int64_t size_bytes = 0;
  std::int64_t copied_bytes = 0;
  std::string generation;
};

// The generations are listed newest first.
struct BackupGenerations {
  std::vector<BackupSummary> generations;
};

struct DeletedItems {
  std::vector<std::string> deleted;
};

}  // namespace aneprof
