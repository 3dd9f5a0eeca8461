#include <crt_externs.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <malloc/malloc.h>
#include <pthread/qos.h>
#include <sys/clonefile.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "core/system/platform.hpp"

namespace aneprof {

std::filesystem::path program_directory() {
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::vector<char> path(size);
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data()).parent_path();
}

std::filesystem::path default_data_directory() {
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "" : home) / "Library/Application Support/aneprof";
}

std::filesystem::path default_cache_directory() {
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "" : home) / "Library/Caches/aneprof";
}

std::string hardware_id() {
  std::array<unsigned char, sizeof(uuid_t)> id{};
  const timespec without_a_limit{};
  ::gethostuuid(id.data(), &without_a_limit);
  return fmt::format("{:02x}", fmt::join(id, ""));
}

const char* utf8_locale_name() {
  return "en_US.UTF-8";
}

const char* native_service_manager() {
  return "launchd";
}

bool clone_tree(const std::filesystem::path& from, const std::filesystem::path& to) {
  return ::clonefile(from.c_str(), to.c_str(), 0) == 0;
}

void flush_to_disk(const Descriptor& file) {
  // On macOS, fsync stops at the drive's cache, but it is all that some network volumes offer.
  if (::fcntl(file.number(), F_FULLFSYNC) != 0 && ::fsync(file.number()) != 0) {
    throw_errno("Cannot flush to disk");
  }
}

// macOS has no call that starts a flush without waiting for it.
void start_flushing(const Descriptor& /*file*/) {}

int close_other_descriptors(posix_spawn_file_actions_t& /*actions*/, int /*first_closed*/) {
  return POSIX_SPAWN_CLOEXEC_DEFAULT;
}

std::optional<std::int64_t> memory_of_process(pid_t process) {
  rusage_info_v0 usage{};
  if (::proc_pid_rusage(process, RUSAGE_INFO_V0, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
    return std::nullopt;
  return static_cast<std::int64_t>(usage.ri_phys_footprint);
}

std::vector<pid_t> children_of_process(pid_t process) {
  constexpr int most = 64;
  std::vector<pid_t> children(most);
  const int count = ::proc_listchildpids(process, children.data(), most * sizeof(pid_t));
  children.resize(count > 0 && count <= most ? count : 0);
  return children;
}

std::int64_t peak_resident_bytes(const rusage& usage) {
  return usage.ru_maxrss;
}

std::array<std::int64_t, 2> change_times_ns(const struct stat& facts) {
  return {(facts.st_mtimespec.tv_sec * 1'000'000'000) + facts.st_mtimespec.tv_nsec,
          (facts.st_ctimespec.tv_sec * 1'000'000'000) + facts.st_ctimespec.tv_nsec};
}

void lower_priority_of_this_thread() {
  ::pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

void release_free_memory() {
  ::malloc_zone_pressure_relief(nullptr, 0);
}

char** process_environment() {
  return *_NSGetEnviron();
}

}  // namespace aneprof
