#pragma once

#include <exception>

#include "core/engines/objc/method.hpp"

// C++ can catch an Objective-C exception, but cannot look at it. So the runtime is asked to show us each one
// as it is thrown, and the catcher then takes the latest of its own thread.
namespace aneprof::objc {

// Does its work once, however often it is called.
void listen_for_exceptions();

void note_exception(const std::exception& exception);
void note_objective_c_exception();
// Throws Error(engine_exception) with the method and the reason.
[[noreturn]] void throw_noted_exception(const Declaration& method);

}  // namespace aneprof::objc
