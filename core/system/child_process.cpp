#include "core/system/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <map>
#include <system_error>
#include <utility>

#include "core/system/descriptor.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
};

// A child would otherwise inherit the parent's ignored and blocked signals.
int reset_signals(posix_spawnattr_t& attributes) {
  sigset_t signals{};
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int signal : {SIGPIPE, SIGINT, SIGTERM, SIGHUP}) {
    sigaddset(&signals, signal);
  }
  posix_spawnattr_setsigdefault(&attributes, &signals);
  return POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
}

}  // namespace

std::string signal_name(int signal) {
  static const std::map<int, std::string> names = {
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},   {SIGTERM, "SIGTERM"},
      {SIGTRAP, "SIGTRAP"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
  const auto found = names.find(signal);
  return found == names.end() ? fmt::format("signal {}", signal) : found->second;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                           const std::vector<int>& descriptors, ProcessGroup group)
    : group_(group) {
  SpawnSettings settings;
  const int count = static_cast<int>(descriptors.size());
  // The copies are numbered above the targets, so that placing one descriptor cannot overwrite another.
  std::vector<Descriptor> copies;
  for (int target = 0; target < count; ++target) {
    const Descriptor& copy = copies.emplace_back(::fcntl(descriptors[target], F_DUPFD_CLOEXEC, count));
    if (!copy.is_open()) throw_errno("Cannot copy a descriptor");
    posix_spawn_file_actions_adddup2(&settings.actions, copy.number(), target);
  }
  const int flags = (group == ProcessGroup::own ? POSIX_SPAWN_SETSID : 0) |
                    reset_signals(settings.attributes) | close_other_descriptors(settings.actions, count);
  posix_spawnattr_setflags(&settings.attributes, static_cast<short>(flags));

  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    pointers.push_back(argument.data());
  }
  pointers.push_back(nullptr);

  const int error = posix_spawnp(&id_, program.c_str(), &settings.actions, &settings.attributes,
                                 pointers.data(), process_environment());
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            fmt::format("Cannot start {:?}", program.string()));
  }
}

ChildProcess::~ChildProcess() {
  if (id_ != 0) finish();
}

bool ChildProcess::has_exited() const {
  // WNOWAIT leaves the child unreaped, so its group's id cannot be reused before finish() kills the group.
  siginfo_t info{};
  ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

ProcessEnd ChildProcess::wait() {
  siginfo_t info{};
  while (::waitid(P_PID, id_, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
  return finish();
}

ProcessEnd ChildProcess::finish() {
  const pid_t id = std::exchange(id_, 0);
  ::kill(group_ == ProcessGroup::own ? -id : id, SIGKILL);
  int status = 0;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

}  // namespace aneprof
