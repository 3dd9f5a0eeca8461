#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace aneprof {

void read_in_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& consume);
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// `to` must not exist. The copy shares no file with the original, though it may share blocks on the disk.
void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to);
// Also between volumes.
void move_tree(const std::filesystem::path& from, const std::filesystem::path& to);

// Whether a relative path, joined to a folder, stays inside it, and is the only spelling of its file.
bool is_plain_relative_path(std::string_view path);

// A new folder with a name never used before, removed with everything in it.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::filesystem::path& parent);
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace aneprof
