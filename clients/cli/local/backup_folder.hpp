#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/documents/lab/upkeep.hpp"

namespace aneprof {

// A generation is one snapshot in a backup.
struct Generation {
  // The name is the snapshot's time in UTC, in a form that sorts and that any file system accepts.
  std::string name;
  BackupManifest manifest;
};

// A backup is a folder with a manifest for each generation, and with every listed file stored under its
// digest. A manifest is written after its files, so an interrupted backup leaves the earlier generations
// intact.
class BackupFolder {
 public:
  explicit BackupFolder(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path files() const { return root_ / "backup-files"; }
  std::filesystem::path file_of(const Digest& digest) const { return files() / digest.hex(); }

  // Lists the newest first. Throws on an unreadable manifest, so that its files are not mistaken for unused.
  std::vector<Generation> generations() const;
  Generation add(const BackupManifest& manifest) const;
  // Keeps the latest `count` generations, and each day's last generation for `days` days, with their files.
  void thin_out(int count, int days) const;

 private:
  std::filesystem::path latest_manifest() const { return root_ / "backup.json"; }
  std::filesystem::path manifests() const { return root_ / "generations"; }
  void write_manifest(const BackupManifest& manifest, const std::filesystem::path& to) const;

  std::filesystem::path root_;
};

// Returns the manifest's files, followed by its database.
std::vector<Blob> everything_in(const BackupManifest& manifest);

}  // namespace aneprof
