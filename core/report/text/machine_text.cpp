#include "core/report/text/machine_text.hpp"

#include <fmt/format.h>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {

std::string machine_text(const Machine& machine) {
  if (!machine.cpu_count || !machine.memory_bytes)
    return fmt::format("Machine {}\n", printable(machine.name));
  constexpr double gibibyte = 1 << 30;
  return printable(fmt::format(
             "Machine{}{}: {}, {}, {:.0f} GiB, {} {} ({}){}", machine.name.empty() ? "" : " ", machine.name,
             machine.chip, count_text(*machine.cpu_count, "core", "cores"),
             static_cast<double>(*machine.memory_bytes) / gibibyte, machine.os, machine.os_version,
             machine.os_build, machine.virtual_machine.value_or(false) ? ", virtual" : "")) +
         '\n';
}

}  // namespace aneprof
