#include <libproc.h>
#include <mach/mach.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>
#include <string>

#include "core/measure/machine.hpp"

namespace aneprof {
namespace {

std::string sysctl_text(const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  return ::sysctlbyname(name, text.data(), &size, nullptr, 0) == 0 ? text.data() : "unknown";
}

}  // namespace

void describe_platform(Machine& machine) {
  machine.os = "macOS";
  machine.os_version = sysctl_text("kern.osproductversion");
  machine.os_build = sysctl_text("kern.osversion");
  machine.chip = sysctl_text("machdep.cpu.brand_string");
}

std::optional<std::int64_t> available_memory_bytes() {
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  if (::host_statistics64(::mach_host_self(), HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages),
                          &count) != KERN_SUCCESS) {
    return std::nullopt;
  }
  return (std::int64_t{pages.free_count} + pages.inactive_count) * ::sysconf(_SC_PAGESIZE);
}

// The footprint is what Xcode and Activity Monitor call memory.
std::optional<std::int64_t> peak_memory_bytes() {
  rusage_info_v4 usage{};
  if (::proc_pid_rusage(::getpid(), RUSAGE_INFO_V4, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
    return std::nullopt;
  return static_cast<std::int64_t>(usage.ri_lifetime_max_phys_footprint);
}

}  // namespace aneprof
