#include "core/system/sha256.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "core/documents/error.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

void check(int openssl_status) {
  if (openssl_status != 1) throw Error(ErrorCode::internal, "OpenSSL could not compute a SHA-256.");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Sha256::add(std::string_view bytes) {
  check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

Digest Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  check(EVP_DigestFinal_ex(context_.get(), bytes.data(), nullptr));
  return Digest::parse(fmt::format("sha256:{:02x}", fmt::join(bytes, "")));
}

Digest digest_of_bytes(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

Digest digest_of_file(const std::filesystem::path& path) {
  Sha256 hash;
  read_in_chunks(path, [&](std::string_view chunk) { hash.add(chunk); });
  return hash.finish();
}

}  // namespace aneprof
