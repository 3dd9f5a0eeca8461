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
// Returns an empty string if the file cannot be read.
std::string first_line_of(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Replaces `to` with a finished file. After a power cut, either the old or the new file is there in full.
void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& to);

Timestamp last_change_of(const std::filesystem::path& path);

// Creates the folder if need be, and closes it to other accounts.
void make_private_directory(const std::filesystem::path& path);

// `to` must not exist. The copy shares no file with the original, though it may share blocks on the disk.
void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to);
// Works across volumes too.
void move_tree(const std::filesystem::path& from, const std::filesystem::path& to);

// Returns whether a relative path, joined to a folder, stays inside it and is the only spelling of its file.
bool is_plain_relative_path(std::string_view path);

// Creates a folder with a unique name. The destructor removes the folder and everything in it.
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
