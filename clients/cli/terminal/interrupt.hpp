#pragma once

namespace aneprof {

// From now on, the first Ctrl-C or SIGTERM is only noted, so that jobs can be canceled. A second one kills.
void catch_interrupts();
bool is_interrupted();

}  // namespace aneprof
