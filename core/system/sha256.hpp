#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/documents/digest.hpp"

struct evp_md_ctx_st;

namespace aneprof {

class Sha256 {
 public:
  Sha256();

  void add(std::string_view bytes);
  Digest finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

Digest digest_of_bytes(std::string_view bytes);
Digest digest_of_file(const std::filesystem::path& path);

}  // namespace aneprof
