#include "server/store/blobs/file_checks.hpp"

#include <doctest/doctest.h>

#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {

TEST_CASE("a large file is hashed once, and again only when it has been touched") {
  namespace fs = std::filesystem;
  const TemporaryDirectory folder(fs::temp_directory_path());
  const fs::path file = folder.path() / "blob";
  const std::string bytes(std::size_t{3} << 20, 'w');
  const Digest digest = digest_of_bytes(bytes);
  write_file(file, bytes);
  FileChecks checks;
  // The check pauses only while it hashes.
  const auto is_hashed = [&] {
    bool has_paused = false;
    CHECK(checks.is_sound(digest, file, [&] { has_paused = true; }));
    return has_paused;
  };

  CHECK(is_hashed());
  CHECK_FALSE(is_hashed());
  {
    const std::shared_ptr<void> use = checks.use(digest, file);
    fs::create_hard_link(file, folder.path() / "link");
    CHECK_FALSE(is_hashed());
    fs::remove(folder.path() / "link");
  }
  CHECK_FALSE(is_hashed());
  fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  CHECK(is_hashed());
  write_file(file, std::string(bytes.size(), '0'));
  CHECK_FALSE(checks.is_sound(digest, file, [] {}));
}

}  // namespace aneprof
