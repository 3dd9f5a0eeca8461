#include "core/json/define_document.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

ANEPROF_DOCUMENT(LaunchRequest);
ANEPROF_DOCUMENT(WorkerMessage);

}  // namespace aneprof
