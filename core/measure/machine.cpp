#include "core/measure/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "core/measure/apple_host.hpp"
#include "core/values/version.hpp"

namespace aneprof {

Machine describe_machine() {
  utsname system{};
  ::uname(&system);
  const std::string host = system.nodename;
  Machine machine{.name = host.substr(0, host.find('.')),
                  .os = system.sysname,
                  .os_build = system.release,
                  .architecture = system.machine,
                  .cpu_count = static_cast<int>(std::thread::hardware_concurrency()),
                  .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE),
                  .aneprof_version = version()};
  if (const std::optional<std::string> commit = built_commit()) machine.aneprof_commit = *commit;
  if (const char* service = std::getenv("ANEPROF_SERVICE")) machine.service = service;
  describe_platform(machine);
  return machine;
}

MachineState read_machine_state() {
  MachineState state;
  read_platform_state(state);
  read_power_and_heat(state);
  if (double load = 0; ::getloadavg(&load, 1) == 1) state.load_average = load;
  return state;
}

}  // namespace aneprof
