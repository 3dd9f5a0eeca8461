#pragma once

#include <filesystem>
#include <string_view>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Keeps other daemons from `guarded` while the descriptor is open. A second one would clear this one's
// scratch files, and take its running job for an interrupted one. `flag` is how to choose another.
Descriptor claim_exclusively(const std::filesystem::path& lock_file, const std::filesystem::path& guarded,
                             std::string_view flag);

}  // namespace aneprof
