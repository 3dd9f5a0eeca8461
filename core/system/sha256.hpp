#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/values/digest.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is OpenSSL's.
struct SHA256state_st;

namespace aneprof {

class Sha256 {
 public:
  Sha256();
  ~Sha256();

  void add(std::string_view bytes);
  Digest finish();

 private:
  std::unique_ptr<SHA256state_st> context_;
};

Digest digest_of_bytes(std::string_view bytes);
Digest digest_of_file(const std::filesystem::path& path);
// Hashes the file's first 64 KiB, which is enough to tell most files of the same size apart.
Digest digest_of_start(const std::filesystem::path& path);

}  // namespace aneprof
