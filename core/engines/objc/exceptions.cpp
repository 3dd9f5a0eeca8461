#include "core/engines/objc/exceptions.hpp"

#include <mutex>
#include <utility>

#include "core/engines/objc/foundation.hpp"
#include "core/values/error.hpp"

namespace aneprof::objc {
namespace {

using Preprocessor = Id (*)(Id);

// Holds CoreFoundation's own preprocessor, which records the call stack.
std::atomic<Preprocessor> earlier_preprocessor = nullptr;

std::string& latest_thrown() {
  thread_local std::string text;
  return text;
}

std::string& noted() {
  thread_local std::string text;
  return text;
}

// Reads the exception as it is thrown, because its autorelease pool may be gone by the time it is caught.
Id observe(Id exception) {
  latest_thrown() = is_a(exception, "NSException")
                        ? fmt::format("{}: {}", to_text(send(exception, sel::exception_name)),
                                      to_text(send(exception, sel::exception_reason)))
                        : "";
  const Preprocessor earlier = earlier_preprocessor;
  return earlier != nullptr ? earlier(exception) : exception;
}

}  // namespace

void listen_for_exceptions() {
  static std::once_flag once;
  std::call_once(once, [] {
    earlier_preprocessor =
        find_function<Preprocessor(Preprocessor)>("Foundation", "objc_setExceptionPreprocessor")(observe);
  });
}

void note_exception(const std::exception& exception) {
  noted() = fmt::format("a C++ exception: {}", exception.what());
}

void note_objective_c_exception() {
  noted() = latest_thrown().empty() ? "an exception that gave no reason" : std::exchange(latest_thrown(), "");
}

void throw_noted_exception(const Declaration& method) {
  throw Error(ErrorCode::engine_exception, "{} raised {}", method.text(), noted());
}

}  // namespace aneprof::objc
