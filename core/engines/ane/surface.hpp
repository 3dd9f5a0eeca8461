#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/engines/objc/message.hpp"

namespace aneprof::ane {

// Holds one tensor's bytes in an IOSurface that may be larger. A copy throws if the tensor sizes differ.
class Surface {
 public:
  Surface(std::int64_t size_bytes, std::int64_t allocated_bytes);

  void write(std::string_view bytes) const;
  void read_into(std::string& bytes) const;
  void copy_from(const Surface& other) const;

  std::int64_t size_bytes() const { return size_bytes_; }
  // Returns the _ANEIOSurfaceObject wrapper that an _ANERequest takes.
  const objc::Object& wrapped() const { return wrapped_; }

 private:
  void require_size(std::size_t size_bytes) const;

  std::int64_t size_bytes_;
  objc::Object surface_;
  objc::Object wrapped_;
};

}  // namespace aneprof::ane
