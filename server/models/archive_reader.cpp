#include "server/models/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "core/bundle/bundle.hpp"
#include "core/bundle/lfs_pointer.hpp"
#include "core/system/mapped_file.hpp"
#include "core/system/utf8_locale.hpp"

namespace aneprof {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;

// Makes one pass over an archive's files.
class Pass {
 public:
  Pass(const std::filesystem::path& file, const std::string& name, const Limits& limits,
       RightOfWay& right_of_way)
      : name_(name), limits_(limits), right_of_way_(right_of_way) {
    for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
      support(archive_.get());
    }
    // Finder does not mark its names as UTF-8.
    archive_read_set_options(archive_.get(), "zip:hdrcharset=UTF-8");
    check(archive_read_open_filename(archive_.get(), file.c_str(), chunk_bytes));
  }

  // Returns the next file's path, or null at the end of the archive.
  std::optional<std::string> next_file() {
    archive_entry* entry = nullptr;
    while (check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF) {
      right_of_way_.give_way();
      count(entry);
      std::filesystem::path path = path_of(entry);
      if (std::ranges::any_of(path, [](const auto& part) { return is_finder_litter(part.native()); }) ||
          archive_entry_filetype(entry) == AE_IFDIR)
        continue;
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
        throw Error(ErrorCode::invalid_path,
                    "{:?} holds {:?}, which is a link or a device. Pack the files themselves, as `tar -h "
                    "--hard-dereference` does.",
                    name_, path.string());
      }
      if (archive_entry_is_encrypted(entry) != 0)
        throw Error(ErrorCode::invalid_model, "{:?} has a password. Pack the model again without one.",
                    name_);
      if (++files_ > limits_.max_model_files)
        refuse_size(limits_.max_model_files, "files (--max-model-files)");
      return path;
    }
    return std::nullopt;
  }

  void pour_into(IncomingBlob& blob) {
    std::vector<char> buffer(chunk_bytes);
    for (la_ssize_t size = 0;
         (size = archive_read_data(archive_.get(), buffer.data(), buffer.size())) != 0;) {
      if (size < 0) refuse_as_damaged();
      right_of_way_.give_way();
      // A header can understate the size.
      unpacked_bytes_ += size;
      if (unpacked_bytes_ > limits_.max_model_bytes)
        refuse_size(limits_.max_model_bytes, "bytes, unpacked (--max-model-bytes)");
      blob.append({buffer.data(), static_cast<std::size_t>(size)});
    }
  }

 private:
  int check(int status) const {
    if (status < ARCHIVE_WARN) refuse_as_damaged();
    return status;
  }

  void count(archive_entry* entry) {
    // Finder adds a metadata entry for every file and folder.
    constexpr std::int64_t entries_for_a_file = 10;
    if (++entries_ > entries_for_a_file * limits_.max_model_files)
      refuse_size(limits_.max_model_files, "files (--max-model-files)");
    if (archive_entry_size(entry) > limits_.max_model_bytes - declared_bytes_)
      refuse_size(limits_.max_model_bytes, "bytes, unpacked (--max-model-bytes)");
    declared_bytes_ += std::max<std::int64_t>(archive_entry_size(entry), 0);
  }

  std::filesystem::path path_of(archive_entry* entry) const {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr)
      throw Error(ErrorCode::invalid_path,
                  "{:?} holds a name that is not UTF-8. Rename that file, and pack it again.", name_);
    const std::filesystem::path path = name;
    if (path.is_absolute() || std::ranges::any_of(path, [](const auto& part) { return part == ".."; })) {
      throw Error(ErrorCode::invalid_path,
                  "{:?} holds {:?}, which leads outside it. Pack the model from its own folder.", name_,
                  path.string());
    }
    return path.lexically_normal();
  }

  [[noreturn]] void refuse_as_damaged() const {
    const char* cause = archive_error_string(archive_.get());
    throw Error(ErrorCode::invalid_model, "{:?} is not a whole zip or tar archive: {:?}.", name_,
                cause != nullptr ? cause : "it is cut short");
  }

  [[noreturn]] void refuse_size(std::int64_t limit, std::string_view what) const {
    throw Error(ErrorCode::too_large, "{:?} holds more than {} {}.", name_, limit, what);
  }

  const std::string& name_;
  const Limits& limits_;
  RightOfWay& right_of_way_;
  // libarchive converts names to the thread's character set, and the default one has no accents.
  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::int64_t entries_ = 0;
  std::int64_t files_ = 0;
  std::int64_t declared_bytes_ = 0;
  std::int64_t unpacked_bytes_ = 0;
};

}  // namespace

std::vector<std::string> ArchiveReader::list() const {
  refuse_lfs_pointer(MappedFile(file_).bytes(), fmt::format("{:?}", name_));
  Pass pass(file_, name_, limits_, right_of_way_);
  std::vector<std::string> paths;
  while (std::optional<std::string> path = pass.next_file()) {
    paths.push_back(std::move(*path));
  }
  return paths;
}

std::vector<ManifestFile> ArchiveReader::unpack(const BlobStore& blobs, StagedFiles& staged) const {
  Pass pass(file_, name_, limits_, right_of_way_);
  std::vector<ManifestFile> files;
  while (std::optional<std::string> path = pass.next_file()) {
    IncomingBlob blob(blobs);
    pass.pour_into(blob);
    files.push_back({.path = std::move(*path), .digest = staged.add(blob)});
  }
  return files;
}

}  // namespace aneprof
