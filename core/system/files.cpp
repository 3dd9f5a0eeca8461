#include "core/system/files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <ranges>
#include <vector>

#include "core/system/descriptor.hpp"
#include "core/system/platform.hpp"
#include "core/system/uuid.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{64} * 1024;

}  // namespace

void read_in_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& consume) {
  const Descriptor file = Descriptor::open(path, O_RDONLY);
  std::vector<char> buffer(chunk_bytes);
  for (auto chunk = file.read_some(buffer); !chunk.empty(); chunk = file.read_some(buffer)) {
    consume(chunk);
  }
}

std::string read_file(const std::filesystem::path& path) {
  std::string bytes;
  read_in_chunks(path, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string first_line_of(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC).write_all(bytes);
}

void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& to) {
  flush_to_disk(Descriptor::open(finished, O_RDONLY));
  std::filesystem::rename(finished, to);
  flush_to_disk(Descriptor::open(std::filesystem::absolute(to).parent_path(), O_RDONLY));
}

Timestamp last_change_of(const std::filesystem::path& path) {
  const auto time = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(path));
  return Timestamp(static_cast<std::int64_t>(
      std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count()));
}

void make_private_directory(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  fs::create_directories(path);
  const char* home = std::getenv("HOME");
  std::error_code no_home;
  if ((fs::status(path).permissions() & fs::perms::sticky_bit) != fs::perms::none ||
      (home != nullptr && fs::equivalent(path, home, no_home))) {
    throw Error(ErrorCode::invalid_path,
                "{:?} is a shared folder or a home, and aneprof would close it to other accounts. Name a "
                "folder inside it.",
                path.string());
  }
  fs::permissions(path, fs::perms::owner_all);
}

void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (!clone_tree(from, to)) std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

void move_tree(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code on_another_volume;
  std::filesystem::rename(from, to, on_another_volume);
  if (!on_another_volume) return;
  copy_tree(from, to);
  std::filesystem::remove_all(from);
}

bool is_plain_relative_path(std::string_view path) {
  if (path.empty() || path.find('\0') != std::string_view::npos) return false;
  return std::ranges::none_of(std::views::split(path, '/'), [](const auto part) {
    const std::string_view name(part.begin(), part.end());
    return name.empty() || name == "." || name == ".." || name.size() > NAME_MAX;
  });
}

TemporaryDirectory::TemporaryDirectory(const std::filesystem::path& parent) : path_(parent / new_uuid()) {
  std::filesystem::create_directories(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace aneprof
