#pragma once

#include <exception>

#include "core/engines/objc/method.hpp"

// C++ can catch an Objective-C exception, but cannot inspect it. A hook in the runtime therefore records each
// exception as it is thrown, and the catch block reads the latest record of its own thread.
namespace aneprof::objc {

// Installs the hook. Repeated calls do nothing.
void listen_for_exceptions();

void note_exception(const std::exception& exception);
void note_objective_c_exception();
// Throws Error(engine_exception) with the method and the reason.
[[noreturn]] void throw_noted_exception(const Declaration& method);

}  // namespace aneprof::objc
