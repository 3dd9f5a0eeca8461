#pragma once

#include <filesystem>
#include <string>

#include "core/documents/lab/upkeep.hpp"
#include "server/store/blobs/data_directory.hpp"
#include "server/upkeep/janitor.hpp"

namespace aneprof {

// Prepares what a client fetches to back the daemon up.
class Backups {
 public:
  Backups(const DataDirectory& directory, Database& database, const BlobStore& blobs, Janitor& janitor,
          RightOfWay& right_of_way)
      : directory_(directory),
        database_(database),
        blobs_(blobs),
        janitor_(janitor),
        right_of_way_(right_of_way) {}

  // Copies the database, replacing any earlier copy. The copy and the listed files stay for --keep-unused-s.
  BackupManifest prepare(const std::string& machine) const;
  // Throws not_found.
  Descriptor open_copy(const Digest& digest) const;
  void remove_copy(const Digest& digest) const;

 private:
  const DataDirectory& directory_;
  Database& database_;
  const BlobStore& blobs_;
  Janitor& janitor_;
  RightOfWay& right_of_way_;
};

}  // namespace aneprof
