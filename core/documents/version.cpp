#include "core/documents/version.hpp"

namespace aneprof {

std::string version() {
  return ANEPROF_VERSION;
}

}  // namespace aneprof
