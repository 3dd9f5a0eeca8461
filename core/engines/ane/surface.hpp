#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/engines/objc/message.hpp"

namespace aneprof::ane {

// Says how a tensor lies in a surface. A row is its last axis, which the hardware pads to 64 bytes.
struct Rows {
  std::int64_t count = 0;
  std::int64_t size_bytes = 0;

  std::int64_t stride_bytes() const { return (size_bytes + 63) / 64 * 64; }
  bool operator==(const Rows&) const = default;
};

// Holds one tensor in an IOSurface that may be larger. Callers give and get its bytes without padding. A copy
// throws if the tensor sizes differ.
class Surface {
 public:
  Surface(Rows rows, std::int64_t allocated_bytes);

  void write(std::string_view bytes) const;
  void read_into(std::string& bytes) const;
  void copy_from(const Surface& other) const;

  std::int64_t size_bytes() const { return rows_.count * rows_.size_bytes; }
  // Returns the _ANEIOSurfaceObject wrapper that an _ANERequest takes.
  const objc::Object& wrapped() const { return wrapped_; }

 private:
  void require_size(std::size_t given_bytes) const;

  Rows rows_;
  objc::Object surface_;
  objc::Object wrapped_;
};

}  // namespace aneprof::ane
