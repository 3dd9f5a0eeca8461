#pragma once

#include <optional>

namespace aneprof {

// A field that is left out of the JSON when empty. An empty std::optional is written as null.
template <class T>
struct Omittable : std::optional<T> {
  using std::optional<T>::optional;
};

}  // namespace aneprof
