#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "core/measure/machine.hpp"

namespace aneprof {
namespace {

// Returns the value for `key` from a file of `key: value` or `KEY="value"` lines.
std::optional<std::string> field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t start = line.find_first_not_of(" \t:=\"", key.size());
    if (line.starts_with(key) && start != std::string::npos)
      return line.substr(start, line.find('"', start) - start);
  }
  return std::nullopt;
}

std::optional<std::int64_t> kibibytes_field(const char* path, std::string_view key) {
  const std::optional<std::string> text = field_of(path, key);
  if (!text) return std::nullopt;
  return std::stoll(*text) * 1024;
}

}  // namespace

void describe_platform(Machine& machine) {
  machine.os_version = field_of("/etc/os-release", "PRETTY_NAME").value_or(machine.os_build);
  // Arm kernels give no model name.
  machine.chip = field_of("/proc/cpuinfo", "model name").value_or(machine.architecture);
  machine.hardware_model = field_of("/sys/class/dmi/id/product_name", "");
  if (const auto flags = field_of("/proc/cpuinfo", "flags"))
    machine.virtual_machine = flags->find(" hypervisor") != std::string::npos;
}

void read_platform_state(MachineState& state) {
  state.available_memory_bytes = kibibytes_field("/proc/meminfo", "MemAvailable");
}

std::optional<CpuTicks> read_cpu_ticks() {
  std::ifstream totals("/proc/stat");
  std::string label;
  std::int64_t user = 0;
  std::int64_t nice = 0;
  std::int64_t system = 0;
  std::int64_t idle = 0;
  std::int64_t waiting_for_disk = 0;
  if (!(totals >> label >> user >> nice >> system >> idle >> waiting_for_disk)) return std::nullopt;
  return CpuTicks{.busy = user + nice + system, .idle = idle + waiting_for_disk};
}

// Linux has no quality-of-service classes.
void run_as_user_initiated() {}

// Keeps the highest-numbered cores, because the first core handles most interrupts.
void keep_to_cores(int count) {
  cpu_set_t cores{};
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  for (int core = 0; CPU_COUNT(&cores) > std::max(count, 1); ++core) {
    CPU_CLR(core, &cores);
  }
  ::sched_setaffinity(0, sizeof cores, &cores);
}

// Avoids getrusage, whose peak is inherited across exec and so would include the daemon's memory.
void read_peak_memory(LaunchRecord& record) {
  record.peak_memory_bytes = kibibytes_field("/proc/self/status", "VmHWM");
}

}  // namespace aneprof
