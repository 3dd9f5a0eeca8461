#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace aneprof {

// Exactly one of the two is set.
struct ProcessEnd {
  std::optional<int> exit_status;
  std::optional<int> signal;
};

// Returns a name such as "SIGSEGV", since signal numbers differ between systems.
std::string signal_name(int signal);

// A child that shares its parent's process group gets the same Ctrl-C, and is killed with that group.
enum class ProcessGroup : std::uint8_t { own, shared };

// Runs a child, which by default leads a session and a process group. The destructor kills it, with its
// group.
class ChildProcess {
 public:
  // `descriptors` become the child's 0, 1, 2 and so on, and the child inherits no others. A bare program name
  // is looked up on the PATH.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const std::vector<int>& descriptors, ProcessGroup group = ProcessGroup::own);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }
  bool has_exited() const;

  // Kills whatever is left of the group, and says how the child itself ended.
  ProcessEnd finish();

  // Waits for the child to exit by itself, and then calls finish().
  ProcessEnd wait();

  // Lets the child outlive this process.
  void detach() { id_ = 0; }

 private:
  ProcessGroup group_;
  pid_t id_ = 0;
};

}  // namespace aneprof
