#pragma once

#include <filesystem>
#include <string_view>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Locks other daemons out of `guarded` while the descriptor is open. A second daemon would clear this one's
// scratch files, and treat its running job as interrupted. The error names `flag` as the way to change paths.
Descriptor claim_exclusively(const std::filesystem::path& lock_file, const std::filesystem::path& guarded,
                             std::string_view flag);

}  // namespace aneprof
