#pragma once

#include <string>

#include "core/documents/fix.hpp"

namespace aneprof {

// Returns one sentence on what the fix achieved, which names the first error that is left.
std::string fix_headline(const Fix& fix);
std::string fix_text(const Fix& fix);

}  // namespace aneprof
