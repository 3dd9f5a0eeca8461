#include "core/system/packaged_file.hpp"

#include "core/system/platform.hpp"

namespace aneprof {

std::optional<std::filesystem::path> packaged_copy_of(const std::filesystem::path& file) {
  std::filesystem::path copy = program_directory().parent_path() / "lib/aneprof" / file.filename();
  std::error_code unreadable;
  if (std::filesystem::exists(copy, unreadable)) return copy;
  return std::nullopt;
}

}  // namespace aneprof
