#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/values/error.hpp"

namespace aneprof {

// Each target defines it. An Error is a refusal, and any other exception is a finding.
void try_input(std::string_view bytes);

}  // namespace aneprof

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  aneprof::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const aneprof::Error&) {
  return 0;
}
