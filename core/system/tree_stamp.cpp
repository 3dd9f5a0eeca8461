#include "core/system/tree_stamp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <set>

#include "core/system/platform.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {

std::string stamp_of_tree(const std::filesystem::path& folder) {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    struct stat facts{};
    if (::stat(entry.path().c_str(), &facts) != 0 || S_ISDIR(facts.st_mode)) continue;
    files.insert(fmt::format("{:?} {} {}", entry.path().lexically_relative(folder).native(), facts.st_size,
                             change_times_ns(facts)[0]));
  }
  return digest_of_bytes(fmt::to_string(fmt::join(files, "\n"))).hex();
}

}  // namespace aneprof
