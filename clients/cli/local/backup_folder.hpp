#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/documents/lab/upkeep.hpp"

namespace aneprof {

// One moment that a backup holds.
struct Generation {
  // Its time in UTC, in a form that sorts and that any file system takes.
  std::string name;
  BackupManifest manifest;
};

// A backup is a folder with a manifest for each generation, and with each file that any of them lists under
// its digest. A manifest is written after its files, so a backup that is cut off leaves the earlier ones
// whole.
class BackupFolder {
 public:
  explicit BackupFolder(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path files() const { return root_ / "backup-files"; }
  std::filesystem::path file_of(const Digest& digest) const { return files() / digest.hex(); }

  // Newest first. Throws if a manifest cannot be read, since its files must not be taken for unused ones.
  std::vector<Generation> generations() const;
  Generation add(const BackupManifest& manifest) const;
  // Keeps the latest `count` generations and the last of each of the latest `days`, with their files.
  void thin_out(int count, int days) const;

 private:
  std::filesystem::path latest_manifest() const { return root_ / "backup.json"; }
  std::filesystem::path manifests() const { return root_ / "generations"; }
  void write_manifest(const BackupManifest& manifest, const std::filesystem::path& to) const;

  std::filesystem::path root_;
};

// The files, and the database last.
std::vector<Blob> everything_in(const BackupManifest& manifest);

}  // namespace aneprof
