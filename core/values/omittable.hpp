#pragma once

#include <optional>

namespace aneprof {

// An Omittable field is left out of the JSON when empty, whereas an empty std::optional is written as null.
template <class T>
struct Omittable : std::optional<T> {
  using std::optional<T>::optional;
};

// The standard's own operators cannot tell whether a derived type is an optional or a value to compare one
// with.
template <class T>
bool operator==(const Omittable<T>& one, const Omittable<T>& other) {
  return static_cast<const std::optional<T>&>(one) == static_cast<const std::optional<T>&>(other);
}

template <class T>
bool operator==(const Omittable<T>& one, const std::optional<T>& other) {
  return static_cast<const std::optional<T>&>(one) == other;
}

}  // namespace aneprof
