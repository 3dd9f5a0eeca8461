#pragma once

#include <type_traits>
#include <utility>

#include "core/engines/objc/exceptions.hpp"
#include "core/engines/objc/selectors.hpp"

namespace aneprof::objc {

// Every message is sent through this function, which leaves ownership to the caller. As in Objective-C, a
// message to nil returns zero.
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

// Holds a strong reference to an Objective-C object, or nil.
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

// Returns null if the system has no such class. Loads Core ML if needed for a name that starts with ML.
Id find_class(const char* name);
// Throws Error(engine_unavailable) if the system has no such class.
Id require_class(const char* name);

bool is_a(Id object, const char* class_name);
bool responds_to(Id object, const Declaration& method);

// Wraps an object result in an owning Object, whether or not the method transferred ownership.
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

// Sends alloc and then the initialiser, which takes over the reference that alloc returned.
template <class... Parameters>
Object create(const Method<Id(Parameters...)>& initialiser, std::type_identity_t<Parameters>... arguments) {
  return send(send_unmanaged(require_class(initialiser.class_name()), sel::alloc), initialiser, arguments...);
}

// The destructor releases everything that was autoreleased on this thread since the pool was created.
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
