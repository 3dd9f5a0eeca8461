#pragma once

#include <filesystem>

#include "core/documents/daemon_address.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

// The folder that holds everything a daemon keeps. Only one daemon can have it open.
class DataDirectory {
 public:
  // Creates the folder, and clears the scratch files that a killed daemon left.
  explicit DataDirectory(const std::filesystem::path& root);

  std::filesystem::path database() const { return root_ / "aneprof.db"; }
  std::filesystem::path blobs() const { return root_ / "blobs"; }
  std::filesystem::path compiled() const { return root_ / "compiled-models"; }
  std::filesystem::path machine_name_file() const { return root_ / "machine-name"; }
  std::filesystem::path url_file() const { return root_ / url_file_name; }
  // On the same file system as the blobs, so that files can be linked between the two.
  std::filesystem::path scratch() const { return root_ / "scratch"; }

 private:
  std::filesystem::path root_;
  Descriptor lock_;
};

}  // namespace aneprof
