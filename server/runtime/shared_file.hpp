#pragma once

#include <filesystem>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Opens, or creates, a file that the daemons of every account share. `access` is O_RDONLY or O_RDWR.
Descriptor open_shared(const std::filesystem::path& path, int access);

}  // namespace aneprof
