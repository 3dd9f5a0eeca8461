#include "core/system/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "core/system/descriptor.hpp"

namespace aneprof {

MappedFile::MappedFile(const std::filesystem::path& path) {
  const Descriptor file = Descriptor::open(path, O_RDONLY);
  size_ = std::filesystem::file_size(path);
  if (size_ == 0) return;
  address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (address_ == MAP_FAILED) throw_errno("Cannot map " + path.string());
}

MappedFile::~MappedFile() {
  if (size_ > 0) ::munmap(address_, size_);
}

}  // namespace aneprof
