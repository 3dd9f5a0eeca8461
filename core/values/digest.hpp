#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

// Holds a SHA-256 that is known to be well formed, and so is safe as a file name.
class Digest {
 public:
  // Takes "sha256:" and 64 hex digits.
  static Digest parse(std::string_view text);

  static bool looks_like(std::string_view text) { return text.starts_with("sha256:"); }

  // Parses the name of a stored file, which is its digest's hex digits. Returns null for any other name.
  static std::optional<Digest> of_file_name(std::string_view name);

  std::string text() const;
  const std::string& hex() const { return hex_; }

  // Returns false for the all-zero default, since an imported result need not identify its model.
  bool is_known() const { return *this != Digest(); }

  auto operator<=>(const Digest&) const = default;

 private:
  static constexpr std::size_t hex_length = 64;

  std::string hex_ = std::string(hex_length, '0');
};

}  // namespace aneprof
