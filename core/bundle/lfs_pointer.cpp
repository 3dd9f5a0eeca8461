#include "core/bundle/lfs_pointer.hpp"

#include <algorithm>

namespace aneprof {

std::optional<Error> lfs_pointer_error(std::string_view bytes, std::string_view label) {
  if (!bytes.starts_with("version https://git-lfs")) return std::nullopt;
  constexpr std::size_t longest_pointer = 1024;
  constexpr std::string_view size_line = "\nsize ";
  std::string_view size = bytes.substr(0, longest_pointer);
  size.remove_prefix(std::min(size.find(size_line), size.size() - size_line.size()) + size_line.size());
  size = size.substr(0, size.find_first_not_of("0123456789"));
  return Error(ErrorCode::incomplete_model,
               "{} is a Git LFS pointer ({} bytes; the real file has {}). Run `git lfs pull`.", label,
               bytes.size(), size.empty() ? "more" : size);
}

void refuse_lfs_pointer(std::string_view bytes, std::string_view label) {
  if (const std::optional<Error> error = lfs_pointer_error(bytes, label)) throw Error(*error);
}

}  // namespace aneprof
