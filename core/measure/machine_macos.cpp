#include <libproc.h>
#include <mach/mach.h>
#include <pthread.h>
#include <pthread/qos.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>
#include <span>
#include <string>

#include "core/measure/machine.hpp"

namespace aneprof {
namespace {

std::string sysctl_text(const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  return ::sysctlbyname(name, text.data(), &size, nullptr, 0) == 0 ? text.data() : "unknown";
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

// Older SDKs lack the field, and older kernels leave it zero.
std::int64_t neural_footprint(const auto& usage) {
  if constexpr (requires { usage.ri_lifetime_max_neural_footprint; }) {
    return static_cast<std::int64_t>(usage.ri_lifetime_max_neural_footprint);
  }
  return 0;
}

std::optional<int> thread_priority() {
  thread_extended_info_data_t info{};
  mach_msg_type_number_t count = THREAD_EXTENDED_INFO_COUNT;
  const kern_return_t status = ::thread_info(::pthread_mach_thread_np(::pthread_self()), THREAD_EXTENDED_INFO,
                                             reinterpret_cast<thread_info_t>(&info), &count);
  return status == KERN_SUCCESS ? std::optional(info.pth_priority) : std::nullopt;
}

// qos_class_self() reports only the requested class. A cap that launchd or taskpolicy imposes shows in the
// thread's base priority.
std::string quality_of_service() {
  constexpr int background_priority = 4;
  constexpr int utility_priority = 20;
  if (const std::optional<int> priority = thread_priority(); priority && *priority <= utility_priority) {
    return *priority <= background_priority ? "background" : "utility";
  }
  switch (::qos_class_self()) {
    case QOS_CLASS_USER_INTERACTIVE: return "user_interactive";
    case QOS_CLASS_USER_INITIATED: return "user_initiated";
    case QOS_CLASS_DEFAULT: return "default";
    case QOS_CLASS_UTILITY: return "utility";
    case QOS_CLASS_BACKGROUND: return "background";
    default: return "unspecified";
  }
}

}  // namespace

void describe_platform(Machine& machine) {
  machine.os = "macOS";
  machine.os_version = sysctl_text("kern.osproductversion");
  machine.os_build = sysctl_text("kern.osversion");
  machine.chip = sysctl_text("machdep.cpu.brand_string");
  machine.hardware_model = sysctl_text("hw.model");
  int has_hypervisor = 0;
  std::size_t size = sizeof has_hypervisor;
  if (::sysctlbyname("kern.hv_vmm_present", &has_hypervisor, &size, nullptr, 0) == 0) {
    machine.virtual_machine = has_hypervisor != 0;
  }
}

void read_platform_state(MachineState& state) {
  state.available_memory_bytes = available_memory_bytes();
  state.quality_of_service = quality_of_service();
  // The console belongs to root while the login window shows.
  if (struct stat console{}; ::stat("/dev/console", &console) == 0) state.console_login = console.st_uid != 0;
}

// host_statistics() would repeat a cached answer to a program that is not Apple's and asks often.
std::optional<CpuTicks> read_cpu_ticks() {
  natural_t core_count = 0;
  processor_info_array_t info = nullptr;
  mach_msg_type_number_t size = 0;
  if (::host_processor_info(::mach_host_self(), PROCESSOR_CPU_LOAD_INFO, &core_count, &info, &size) !=
      KERN_SUCCESS)
    return std::nullopt;
  CpuTicks ticks;
  for (const auto& core : std::span(reinterpret_cast<processor_cpu_load_info_t>(info), core_count)) {
    ticks.busy += std::int64_t{core.cpu_ticks[CPU_STATE_USER]} + core.cpu_ticks[CPU_STATE_NICE] +
                  core.cpu_ticks[CPU_STATE_SYSTEM];
    ticks.idle += core.cpu_ticks[CPU_STATE_IDLE];
  }
  ::vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(info), size * sizeof(integer_t));
  return ticks;
}

void keep_to_cores(int /*count*/) {}

// Each launch's machine state shows whether this request took effect.
void run_as_user_initiated() {
  ::pthread_set_qos_class_self_np(QOS_CLASS_USER_INITIATED, 0);
}

// The footprint is what Xcode and Activity Monitor call memory.
void read_peak_memory(LaunchRecord& record) {
  rusage_info_current usage{};
  if (::proc_pid_rusage(::getpid(), RUSAGE_INFO_CURRENT, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
    return;
  record.peak_memory_bytes = static_cast<std::int64_t>(usage.ri_lifetime_max_phys_footprint);
  if (const std::int64_t bytes = neural_footprint(usage); bytes > 0) record.peak_neural_memory_bytes = bytes;
}

}  // namespace aneprof
