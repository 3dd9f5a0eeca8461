#include "core/measure/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "core/documents/version.hpp"

namespace aneprof {

Machine describe_machine() {
  utsname system{};
  ::uname(&system);
  const std::string host = system.nodename;
  // A Mac's domain changes with its network, which would split its history.
  Machine machine{.name = host.substr(0, host.find('.')),
                  .os = system.sysname,
                  .os_build = system.release,
                  .architecture = system.machine,
                  .cpu_count = static_cast<int>(std::thread::hardware_concurrency()),
                  .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE),
                  .aneprof_version = std::string(version())};
  describe_platform(machine);
  return machine;
}

MachineState read_machine_state() {
  MachineState state{.available_memory_bytes = available_memory_bytes()};
  if (double load = 0; ::getloadavg(&load, 1) == 1) state.load_average = load;
  return state;
}

}  // namespace aneprof
