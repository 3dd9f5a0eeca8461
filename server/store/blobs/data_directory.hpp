#pragma once

#include <filesystem>
#include <string>

#include "core/protocol/daemon_address.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

// The folder that holds everything a daemon keeps. Only one daemon can have it open.
class DataDirectory {
 public:
  // Creates the folder, makes it private, and clears the scratch files that a killed daemon left.
  // `database_file` is empty unless the database is kept elsewhere.
  DataDirectory(const std::filesystem::path& root, const std::filesystem::path& database_file);

  // A forgotten --config must not bring back the lab as it was before it joined a fleet.
  void require_no_fleet_mark() const;
  // Before SQLite would make a new database beside the files of one that is lost.
  void require_the_database_of_its_blobs() const;
  // Made at the first call. It tells a daemon that restarts from another with the same name. A copy
  // of the folder, or of the disk, has only the first word in common.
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
  // On the same file system as the blobs, so that files can be linked between the two.
  std::filesystem::path scratch() const { return root_ / "scratch"; }
  // Copies of the database that wait to be fetched.
  std::filesystem::path backups() const { return scratch() / "backups"; }

 private:
  std::filesystem::path root_;
  std::filesystem::path database_;
  Descriptor lock_;
};

}  // namespace aneprof
