#pragma once

namespace aneprof {

// Makes the first Ctrl-C or SIGTERM only set a flag, so that jobs can be canceled. A second one kills.
void catch_interrupts();
bool is_interrupted();

}  // namespace aneprof
