#include "core/engines/ane/compile_cache.hpp"

#include <algorithm>

#include "core/model/coreml/chain.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof::ane {
namespace {

namespace fs = std::filesystem;

// The cache has room for the longest chain of programs on both sides of a comparison.
constexpr std::size_t max_entries = 2 * max_chain_length;
constexpr std::uintmax_t max_cache_bytes = std::uintmax_t{8} << 30;

std::uintmax_t size_of_tree(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
    if (file.is_regular_file()) bytes += file.file_size();
  }
  return bytes;
}

}  // namespace

CompileCache::CompileCache(const LaunchRequest& request)
    : entries_(fs::path(request.lasting_directory) / "programs"),
      unfinished_(fs::path(request.lasting_directory) / "unfinished"),
      note_(fs::path(request.lasting_directory) / "temporary-folder"),
      host_(fmt::format("{:?} {:?} ", request.chip, request.os_build)),
      is_cold_(request.kind == LaunchKind::cold) {
  fs::create_directories(entries_);
  fs::remove_all(unfinished_);
  CompiledProgram::remove_noted_folder(note_);
}

ReadyProgram CompileCache::load(ProgramFiles files) {
  const fs::path entry = entries_ / digest_of_bytes(host_ + files.text).hex();
  if (loaded_.contains(entry)) return {.program = loaded_.at(entry)};
  const auto program = std::make_shared<CompiledProgram>(std::move(files), note_);
  const Breakdown times = load_or_compile(*program, entry);
  loaded_[entry] = program;
  if (times.compile_cache != CacheUse::hit) add(program->files(), entry);
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  if (times.compile_cache == CacheUse::miss) shrink();
  return {.program = program, .times = times};
}

Breakdown CompileCache::load_or_compile(CompiledProgram& program, const fs::path& entry) const {
  const bool is_known = !is_cold_ && fs::exists(entry);
  if (is_known && program.is_compiled()) {
    try {
      return {.load_ms = program.load(), .compile_cache = CacheUse::hit};
    } catch (const Error& error) {
      if (error.code() != ErrorCode::load_failed) throw;
    }
  }
  if (fs::exists(entry)) fs::rename(entry, unfinished_);
  fs::remove_all(unfinished_);
  program.purge();
  Breakdown times{.compile_ms = program.compile(),
                  .compile_cache = is_known ? CacheUse::stale : CacheUse::miss};
  try {
    times.load_ms = program.load();
  } catch (const Error&) {
    program.purge();
    throw;
  }
  return times;
}

void CompileCache::add(const ProgramFiles& files, const fs::path& entry) const {
  files.write_to(unfinished_);
  fs::rename(unfinished_, entry);
}

void CompileCache::shrink() const {
  std::vector<fs::path> entries{fs::directory_iterator(entries_), {}};
  std::ranges::sort(entries, std::greater(),
                    [](const fs::path& entry) { return fs::last_write_time(entry); });
  std::uintmax_t bytes = 0;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    if (fs::is_directory(entries[place])) bytes += size_of_tree(entries[place]);
    if ((place >= max_entries || bytes > max_cache_bytes) && !loaded_.contains(entries[place]))
      evict(entries[place]);
  }
}

void CompileCache::evict(const fs::path& entry) const {
  fs::rename(entry, unfinished_);
  try {
    ProgramFiles files = ProgramFiles::read_from(unfinished_);
    // The system identifies a program by its text alone, so skip the purge if this OS build also caches it.
    if (!fs::exists(entries_ / digest_of_bytes(host_ + files.text).hex()))
      CompiledProgram(std::move(files), note_).purge();
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "An old program could not be purged: %s\n", exception.what());
  }
  fs::remove_all(unfinished_);
}

}  // namespace aneprof::ane
