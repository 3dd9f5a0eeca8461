#include "core/documents/digest.hpp"

#include "core/documents/error.hpp"

namespace aneprof {
namespace {

constexpr std::string_view prefix = "sha256:";

}  // namespace

Digest Digest::parse(std::string_view text) {
  const bool well_formed =
      text.starts_with(prefix) && text.size() == prefix.size() + hex_length &&
      text.find_first_not_of("0123456789abcdef", prefix.size()) == std::string_view::npos;
  if (!well_formed) {
    throw Error(ErrorCode::invalid_request,
                "{:?} is not a digest: expected \"sha256:\" and 64 lower-case hex digits.", text);
  }
  Digest digest;
  digest.hex_ = text.substr(prefix.size());
  return digest;
}

std::optional<Digest> Digest::of_file_name(std::string_view name) {
  if (name.size() != hex_length || name.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  return parse("sha256:" + std::string(name));
}

std::string Digest::text() const {
  return std::string(prefix) + hex_;
}

}  // namespace aneprof
