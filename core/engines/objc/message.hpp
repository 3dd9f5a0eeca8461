#pragma once

#include <type_traits>
#include <utility>

#include "core/engines/objc/exceptions.hpp"
#include "core/engines/objc/selectors.hpp"

namespace aneprof::objc {

// The one place where a message is sent. It leaves ownership to the caller. As in Objective-C, nil answers
// zero.
template <char Kind, class Result, class... Parameters>
Result send_unmanaged(Id receiver, const TypedDeclaration<Kind, Result(Parameters...)>& method,
                      std::type_identity_t<Parameters>... arguments) {
  if (receiver == nullptr) return Result();
  const Selector selector = method.selector();
  try {
    // arm64 passes variadic arguments differently, so the cast must be to the exact prototype.
    auto* const call =
        reinterpret_cast<Result (*)(Id, Selector, Parameters...)>(implementation_of(receiver, selector));
    return call(receiver, selector, arguments...);
  } catch (const std::exception& exception) {
    note_exception(exception);
  } catch (...) {
    note_objective_c_exception();
  }
  throw_noted_exception(method);
}

// Keeps an object alive. It may be nil.
class Object {
 public:
  Object() = default;
  Object(const Object& other) : id_(send_unmanaged(other.id_, sel::retain)) {}
  Object(Object&& other) noexcept : id_(std::exchange(other.id_, nullptr)) {}
  Object& operator=(Object other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Object();

  // Takes over a reference that the caller owns.
  static Object adopt(Id owned) { return Object(owned); }
  static Object retain(Id borrowed) { return Object(send_unmanaged(borrowed, sel::retain)); }

  operator Id() const { return id_; }

 private:
  explicit Object(Id owned) : id_(owned) {}

  Id id_ = nullptr;
};

// Null if this system has no such class. Names that start with ML are Core ML's, and the rest Foundation's.
Id find_class(const char* name);
// Throws Error(engine_unavailable) if it has none.
Id require_class(const char* name);

bool is_a(Id object, const char* class_name);
bool responds_to(Id object, const Declaration& method);

// An object comes back as an Object, whether or not the method gave its ownership away.
template <char Kind, class Result, class... Parameters>
auto send(Id receiver, const TypedDeclaration<Kind, Result(Parameters...)>& method,
          std::type_identity_t<Parameters>... arguments) {
  if constexpr (std::is_same_v<Result, Id>) {
    Id result = send_unmanaged(receiver, method, arguments...);
    return method.returns_owned() ? Object::adopt(result) : Object::retain(result);
  } else {
    return send_unmanaged(receiver, method, arguments...);
  }
}

template <class Result, class... Parameters>
auto send(const ClassMethod<Result(Parameters...)>& method, std::type_identity_t<Parameters>... arguments) {
  return send(require_class(method.class_name()), method, arguments...);
}

// alloc, then an initialiser, which takes over what alloc gave.
template <class... Parameters>
Object create(const Method<Id(Parameters...)>& initialiser, std::type_identity_t<Parameters>... arguments) {
  return send(send_unmanaged(require_class(initialiser.class_name()), sel::alloc), initialiser, arguments...);
}

// Frees, as it ends, what the frameworks have autoreleased on this thread since it began.
class AutoreleasePool {
 public:
  AutoreleasePool();
  AutoreleasePool(const AutoreleasePool&) = delete;
  AutoreleasePool& operator=(const AutoreleasePool&) = delete;
  ~AutoreleasePool();

 private:
  Id pool_;
};

}  // namespace aneprof::objc
