#include "core/values/digest.hpp"

#include <algorithm>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::string_view prefix = "sha256:";

bool is_hex(std::string_view text) {
  return std::ranges::all_of(
      text, [](char digit) { return (digit >= '0' && digit <= '9') || (digit >= 'a' && digit <= 'f'); });
}

}  // namespace

Digest Digest::parse(std::string_view text) {
  const bool well_formed = text.starts_with(prefix) && text.size() == prefix.size() + hex_length &&
                           is_hex(text.substr(prefix.size()));
  if (!well_formed) {
    throw Error(ErrorCode::invalid_request,
                "{:?} is not a digest: expected \"sha256:\" and 64 lower-case hex digits.", text);
  }
  Digest digest;
  digest.hex_ = text.substr(prefix.size());
  return digest;
}

std::optional<Digest> Digest::of_file_name(std::string_view name) {
  if (name.size() != hex_length || !is_hex(name)) return std::nullopt;
  return parse("sha256:" + std::string(name));
}

std::string Digest::text() const {
  return std::string(prefix) + hex_;
}

}  // namespace aneprof
