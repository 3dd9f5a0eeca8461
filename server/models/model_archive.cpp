#include "server/models/model_archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "core/system/files.hpp"
#include "core/system/utf8_locale.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

void require_written(bool has_worked, archive* zip) {
  if (has_worked) return;
  throw std::system_error(archive_errno(zip), std::generic_category(), "Cannot write the model's archive");
}

void add_file(archive* zip, const fs::path& file, const std::string& name) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_entry_set_pathname_utf8(entry.get(), name.c_str());
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_perm(entry.get(), 0644);
  archive_entry_set_size(entry.get(), static_cast<std::int64_t>(fs::file_size(file)));
  require_written(archive_write_header(zip, entry.get()) >= ARCHIVE_WARN, zip);
  read_in_chunks(file, [&](std::string_view chunk) {
    require_written(archive_write_data(zip, chunk.data(), chunk.size()) == std::ssize(chunk), zip);
  });
}

}  // namespace

std::string file_name_of(const ModelDescription& model) {
  constexpr std::size_t longest = 100;
  std::string name = model.name.substr(0, longest);
  std::ranges::replace_if(
      name,
      [](unsigned char byte) {
        return byte > 127 || (std::isalnum(byte) == 0 && byte != '-' && byte != '.');
      },
      '_');
  if (name.empty() || name.starts_with('.')) name.insert(0, "_");
  return name + '.' + name_of(model.format);
}

Descriptor zip_of(const ModelDescription& model, const ModelLibrary& library, const BlobStore& blobs,
                  const fs::path& scratch) {
  if (model.weights_withheld) throw Error(model.problems.back());
  blobs.require_room(model.size_bytes);
  const std::vector<LocalFile> held = library.fetch(model.id);
  const TemporaryDirectory files(scratch);
  const TemporaryDirectory folder(scratch);
  const fs::path laid_out = library.lay_out(model, files.path());
  fs::rename(laid_out, laid_out.parent_path() / file_name_of(model));
  const fs::path path = folder.path() / "model.zip";
  const Utf8Locale locale;
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  // Weights hardly compress, and trying would take minutes.
  archive_write_zip_set_compression_store(zip.get());
  require_written(archive_write_open_filename(zip.get(), path.c_str()) == ARCHIVE_OK, zip.get());
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(files.path())) {
    if (entry.is_regular_file())
      add_file(zip.get(), entry.path(), entry.path().lexically_relative(files.path()));
  }
  require_written(archive_write_close(zip.get()) == ARCHIVE_OK, zip.get());
  return Descriptor::open(path, O_RDONLY);
}

}  // namespace aneprof
