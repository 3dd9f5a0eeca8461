#include "core/engines/objc/message.hpp"

#include "core/values/error.hpp"

namespace aneprof::objc {
namespace {

// Sends from a destructor, which cannot throw. An exception ends the worker, with the reason on stderr.
void send_last_message(Id receiver, const Method<void()>& method) noexcept {
  try {
    send_unmanaged(receiver, method);
  } catch (...) {
    std::terminate();
  }
}

// The class is looked up only once, because a pool is created inside every timed prediction.
Id pool_class() {
  static Id found = require_class(sel::new_pool.class_name());
  return found;
}

}  // namespace

Object::~Object() {
  send_last_message(id_, sel::release);
}

Id find_class(const char* name) {
  static auto* const get_class = find_function<Id(const char*)>("Foundation", "objc_getClass");
  listen_for_exceptions();
  if (Id loaded = get_class(name)) return loaded;
  if (std::string_view(name).starts_with("ML")) open_framework("CoreML");
  return get_class(name);
}

Id require_class(const char* name) {
  if (Id found = find_class(name)) return found;
  throw Error(ErrorCode::engine_unavailable, "This system has no {}. aneprof needs macOS 14.4 or later.",
              name);
}

bool is_a(Id object, const char* class_name) {
  return send(object, sel::is_kind_of_class, require_class(class_name));
}

bool responds_to(Id object, const Declaration& method) {
  return send(object, sel::responds_to_selector, method.selector());
}

// A pool must not be retained, so it is held as a plain Id and not as an Object.
AutoreleasePool::AutoreleasePool() : pool_(send_unmanaged(pool_class(), sel::new_pool)) {}

AutoreleasePool::~AutoreleasePool() {
  send_last_message(pool_, sel::drain);
}

}  // namespace aneprof::objc
