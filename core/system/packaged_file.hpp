#pragma once

#include <filesystem>
#include <optional>

namespace aneprof {

// The authorities that the archive's libcurl trusts, since the folder that it was built for is gone.
constexpr const char* packaged_certificates = "cacert.pem";

// The file of the same name that came in the archive of `./dev package`, if these programs did.
std::optional<std::filesystem::path> packaged_copy_of(const std::filesystem::path& file);

}  // namespace aneprof
