// Reads each op's estimates for the CPU and the Neural Engine, where -1 means none. Prints each op's device.

#include <iostream>
#include <vector>

#include "core/fallback/cheapest_path.hpp"

int main() {
  std::vector<aneprof::PathStep> steps;
  for (double cpu_ms = 0, ane_ms = 0; std::cin >> cpu_ms >> ane_ms;) {
    steps.push_back({.cpu_ms = cpu_ms, .ane_ms = ane_ms < 0 ? std::nullopt : std::optional(ane_ms)});
  }
  for (const aneprof::Device device : aneprof::cheapest_path(steps)) {
    std::cout << aneprof::name_of(device) << '\n';
  }
}
