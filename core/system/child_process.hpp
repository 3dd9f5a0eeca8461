#pragma once

#include <sys/types.h>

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

// "SIGSEGV": the numbers differ between systems.
std::string signal_name(int signal);

// A child that leads a session and a process group of its own. The destructor kills the group.
class ChildProcess {
 public:
  // `descriptors` become the child's 0, 1, 2 and so on. It inherits no other. A bare name is sought on the
  // PATH.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const std::vector<int>& descriptors);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }
  bool has_exited() const;

  // Kills whatever is left of the group, and says how the child itself ended.
  ProcessEnd finish();

  // The same, once the child has ended by itself.
  ProcessEnd wait();

  // Lets the child outlive this process.
  void detach() { id_ = 0; }

 private:
  pid_t id_ = 0;
};

}  // namespace aneprof
