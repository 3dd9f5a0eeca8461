#include "core/system/sha256.hpp"

// The newer EVP calls first load every algorithm, which costs each program megabytes and milliseconds.
#define OPENSSL_SUPPRESS_DEPRECATED

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <vector>

#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

void check(int openssl_status) {
  if (openssl_status != 1) throw Error(ErrorCode::internal, "OpenSSL could not compute a SHA-256.");
}

}  // namespace

Sha256::Sha256() : context_(std::make_unique<SHA256_CTX>()) {
  check(SHA256_Init(context_.get()));
}

Sha256::~Sha256() = default;

void Sha256::add(std::string_view bytes) {
  check(SHA256_Update(context_.get(), bytes.data(), bytes.size()));
}

Digest Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  check(SHA256_Final(bytes.data(), context_.get()));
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

Digest digest_of_start(const std::filesystem::path& path) {
  std::vector<char> start(std::size_t{64} * 1024);
  return digest_of_bytes(Descriptor::open(path, O_RDONLY).read_some(start));
}

}  // namespace aneprof
