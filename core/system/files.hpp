#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "core/values/timestamp.hpp"

namespace aneprof {

void read_in_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& consume);
std::string read_file(const std::filesystem::path& path);
std::string_view without_byte_order_mark(std::string_view text);
// Empty if the file cannot be read.
std::string first_line_of(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Puts a finished file in the place of `to`. After a power cut, one of the two is there whole.
void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& to);

Timestamp last_change_of(const std::filesystem::path& path);

// Creates the folder if need be, and closes it to other accounts.
void make_private_directory(const std::filesystem::path& path);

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
