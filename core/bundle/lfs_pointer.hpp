#pragma once

#include <optional>
#include <string_view>

#include "core/values/error.hpp"

namespace aneprof {

// A clone made without Git LFS has a few lines of text in place of each large file.
std::optional<Error> lfs_pointer_error(std::string_view bytes, std::string_view label);
void refuse_lfs_pointer(std::string_view bytes, std::string_view label);

}  // namespace aneprof
