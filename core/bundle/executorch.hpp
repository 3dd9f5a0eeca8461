#pragma once

#include "core/bundle/wrapper_formats.hpp"

namespace aneprof {

std::vector<CoreMlPartition> read_executorch_partitions(std::string_view file, std::size_t most_files);

}  // namespace aneprof
