#include "core/system/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "core/system/uuid.hpp"

namespace aneprof {

void Spool::append(std::string_view bytes) {
  size_bytes_ += std::ssize(bytes);
  if (std::ssize(buffer_) + std::ssize(bytes) <= most_in_memory) {
    buffer_ += bytes;
    return;
  }
  if (is_in_memory()) {
    const std::filesystem::path path = folder_ / new_uuid();
    file_ = Descriptor::open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    std::filesystem::remove(path);
  }
  file_.write_all(buffer_);
  buffer_.clear();
  file_.write_all(bytes);
}

std::string Spool::text() const {
  std::string text(size_bytes_, '\0');
  const std::size_t in_file = text.size() - buffer_.size();
  for (std::size_t done = 0; done < in_file;) {
    const std::size_t count =
        file_.read_some_at(static_cast<std::int64_t>(done), {&text[done], in_file - done}).size();
    if (count == 0)
      throw std::system_error(std::make_error_code(std::errc::io_error), "A scratch file is cut short");
    done += count;
  }
  return text.replace(in_file, buffer_.size(), buffer_);
}

Descriptor Spool::file() && {
  file_.write_all(buffer_);
  if (::lseek(file_.number(), 0, SEEK_SET) != 0) throw_errno("Cannot rewind a scratch file");
  return std::move(file_);
}

}  // namespace aneprof
