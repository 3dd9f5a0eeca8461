#include "core/bundle/executorch.hpp"

#include <cstdlib>

#include "core/system/files.hpp"
#include "tests/fuzz/fuzzer.hpp"

void aneprof::try_input(std::string_view bytes) {
  for (const CoreMlPartition& partition : read_executorch_partitions(bytes, 100)) {
    for (const auto& [path, contents] : partition.files) {
      if (!is_plain_relative_path(path) || contents.begin() < bytes.begin() || contents.end() > bytes.end())
        std::abort();
    }
  }
}
