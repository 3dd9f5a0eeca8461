#pragma once

#include <cstdint>
#include <functional>

#include "server/store/postgres/postgres_database.hpp"
#include "server/store/shared_files/shared_blobs.hpp"

namespace aneprof {

struct CopyReport {
  // This is true if an earlier run finished the copy, in which case this run changed nothing.
  bool was_copied_before = false;
  std::int64_t jobs = 0;
  std::int64_t models = 0;
  std::int64_t tokens = 0;
  std::int64_t points = 0;
  std::int64_t files = 0;
};

// Copies a standalone lab into a fleet's empty database. A run after an interruption keeps the files that
// were already copied. The rows are copied last, in one transaction.
CopyReport copy_lab(Database& from, const BlobStore& from_blobs, PostgresDatabase& to,
                    const SharedBlobs& to_blobs,
                    const std::function<void(std::int64_t done, std::int64_t files)>& tell_progress);

// Throws while a copy is unfinished, since finishing the copy would overwrite whatever a daemon stored.
void require_no_unfinished_copy(Database& database);

bool is_a_copy_of(Database& database, const std::string& id);

}  // namespace aneprof
