#pragma once

#include <filesystem>
#include <string>

#include "core/protocol/daemon_address.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

// This folder holds everything that a daemon keeps. Only one daemon can have it open.
class DataDirectory {
 public:
  // Creates the folder, makes it private, and clears the scratch files that a killed daemon left.
  // `database_file` is empty unless the database is kept elsewhere.
  DataDirectory(const std::filesystem::path& root, const std::filesystem::path& database_file);

  // Throws for a fleet machine's folder, so that a forgotten --config cannot revive the old standalone lab.
  void require_no_fleet_mark() const;
  // Throws if there are blobs but no database. Call it before SQLite would create a new database.
  void require_the_database_of_its_blobs() const;
  // Returns the folder's id, which the first call creates. The id tells a restarted daemon from another with
  // the same name. A copy of the folder, or of the disk, shares only the id's first word.
  std::string id() const;

  const std::filesystem::path& database() const { return database_; }
  std::filesystem::path blobs() const { return root_ / blobs_folder_name; }
  std::filesystem::path file_cache() const { return root_ / "file-cache"; }
  std::filesystem::path fleet_mark_file() const { return root_ / "in-a-fleet"; }
  std::filesystem::path restore_mark_file() const { return root_ / restore_mark_file_name; }
  std::filesystem::path kept_outcome_file() const { return root_ / "undelivered-result.json"; }
  std::filesystem::path compiled() const { return root_ / "compiled-models"; }
  std::filesystem::path engine_caches() const { return root_ / "engine-caches"; }
  std::filesystem::path machine_name_file() const { return root_ / machine_name_file_name; }
  std::filesystem::path url_file() const { return root_ / url_file_name; }
  std::filesystem::path owner_token_file() const { return root_ / owner_token_file_name; }
  std::filesystem::path public_key_file() const { return root_ / public_key_file_name; }
  // This folder is on the same file system as the blobs, so that files can be hard-linked between the two.
  std::filesystem::path scratch() const { return root_ / "scratch"; }
  // This folder holds the copies of the database that wait to be fetched.
  std::filesystem::path backups() const { return scratch() / "backups"; }

 private:
  std::filesystem::path root_;
  std::filesystem::path database_;
  Descriptor lock_;
};

}  // namespace aneprof
