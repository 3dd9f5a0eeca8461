#pragma once

#include <filesystem>
#include <optional>

namespace aneprof {

// The packaged libcurl trusts the authorities in this file, since its built-in certificate folder is absent.
constexpr const char* packaged_certificates = "cacert.pem";

// Returns the file of the same name from the archive of `./dev package`, or null if there is no such copy.
std::optional<std::filesystem::path> packaged_copy_of(const std::filesystem::path& file);

}  // namespace aneprof
