#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "core/system/platform.hpp"

namespace aneprof {
namespace {

std::filesystem::path xdg_directory(const char* variable, const char* under_home) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::path(chosen) / "aneprof";
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "" : home) / under_home / "aneprof";
}

}  // namespace

std::filesystem::path program_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::filesystem::path default_data_directory() {
  return xdg_directory("XDG_DATA_HOME", ".local/share");
}

std::filesystem::path default_cache_directory() {
  return xdg_directory("XDG_CACHE_HOME", ".cache");
}

std::string hardware_id() {
  std::string id;
  std::ifstream("/etc/machine-id") >> id;
  return id;
}

const char* utf8_locale_name() {
  return "C.UTF-8";
}

const char* native_service_manager() {
  return "systemd";
}

bool clone_tree(const std::filesystem::path& /*from*/, const std::filesystem::path& /*to*/) {
  return false;
}

void flush_to_disk(const Descriptor& file) {
  if (::fsync(file.number()) != 0) throw_errno("Cannot flush to disk");
}

void start_flushing(const Descriptor& file) {
  ::sync_file_range(file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

int close_other_descriptors(posix_spawn_file_actions_t& actions, int first_closed) {
  posix_spawn_file_actions_addclosefrom_np(&actions, first_closed);
  return 0;
}

std::optional<std::int64_t> memory_of_process(pid_t process) {
  std::ifstream pages("/proc/" + std::to_string(process) + "/statm");
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t of_files = 0;
  if (!(pages >> mapped >> resident >> of_files)) return std::nullopt;
  return (resident - of_files) * ::sysconf(_SC_PAGESIZE);
}

std::vector<pid_t> children_of_process(pid_t process) {
  std::ifstream ids(fmt::format("/proc/{0}/task/{0}/children", process));
  return {std::istream_iterator<pid_t>(ids), {}};
}

std::int64_t peak_resident_bytes(const rusage& usage) {
  return usage.ru_maxrss * 1024;
}

std::array<std::int64_t, 2> change_times_ns(const struct stat& facts) {
  return {(facts.st_mtim.tv_sec * 1'000'000'000) + facts.st_mtim.tv_nsec,
          (facts.st_ctim.tv_sec * 1'000'000'000) + facts.st_ctim.tv_nsec};
}

void lower_priority_of_this_thread() {
  // On Linux, each thread has its own niceness. A higher value would starve the thread on a busy machine.
  constexpr int niceness = 5;
  ::setpriority(PRIO_PROCESS, ::gettid(), niceness);
}

void release_free_memory() {
  ::malloc_trim(0);
}

char** process_environment() {
  return environ;
}

}  // namespace aneprof
