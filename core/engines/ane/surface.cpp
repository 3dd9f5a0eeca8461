#include "core/engines/ane/surface.hpp"

#include <cstring>
#include <utility>

#include "core/values/error.hpp"

namespace aneprof::ane {
namespace {

using namespace objc;

constexpr const char* surface_framework = "IOSurface";

enum class Access : std::uint8_t { write = 0, read = 1 };

// An IOSurface responds to Objective-C messages, so it is retained and released like any other object.
SurfaceRef ref_of(Id surface) {
  return reinterpret_cast<SurfaceRef>(surface);
}

struct SurfaceCalls {
  using Lock = std::int32_t(SurfaceRef, std::uint32_t options, std::uint32_t* seed);

  Lock* lock = find_function<Lock>(surface_framework, "IOSurfaceLock");
  Lock* unlock = find_function<Lock>(surface_framework, "IOSurfaceUnlock");
  void* (*address)(SurfaceRef) = find_function<void*(SurfaceRef)>(surface_framework,
                                                                  "IOSurfaceGetBaseAddress");
};

// The functions are looked up only once, because the copies that call them are timed.
const SurfaceCalls& surface_calls() {
  static const SurfaceCalls calls;
  return calls;
}

class LockedSurface {
 public:
  LockedSurface(Id surface, Access access)
      : surface_(ref_of(surface)), options_(static_cast<std::uint32_t>(access)) {
    if (const std::int32_t status = calls_.lock(surface_, options_, nullptr); status != 0)
      throw Error(ErrorCode::predict_failed, "An IOSurface could not be locked (status {:#x}).", status);
  }
  LockedSurface(const LockedSurface&) = delete;
  LockedSurface& operator=(const LockedSurface&) = delete;
  ~LockedSurface() { calls_.unlock(surface_, options_, nullptr); }

  void* memory() const { return calls_.address(surface_); }

 private:
  const SurfaceCalls& calls_ = surface_calls();
  SurfaceRef surface_;
  std::uint32_t options_;
};

Object create_surface(std::int64_t bytes) {
  const Object properties = send(sel::empty_dictionary);
  const auto set = [&](const char* key, std::int64_t value) {
    send(properties, sel::set_object_for_key, send(sel::number_with_integer, value),
         *static_cast<const Id*>(find_symbol(surface_framework, key)));
  };
  set("kIOSurfaceWidth", bytes);
  set("kIOSurfaceHeight", 1);
  set("kIOSurfaceBytesPerElement", 1);
  set("kIOSurfaceBytesPerRow", bytes);
  set("kIOSurfaceAllocSize", bytes);
  set("kIOSurfacePixelFormat", 0);
  Object surface = Object::adopt(find_function<Id(Id)>(surface_framework, "IOSurfaceCreate")(properties));
  auto* const size_of = find_function<std::size_t(SurfaceRef)>(surface_framework, "IOSurfaceGetAllocSize");
  if (surface == nullptr || std::cmp_less(size_of(ref_of(surface)), bytes))
    throw Error(ErrorCode::load_failed, "The system gave no IOSurface of {} bytes.", bytes);
  return surface;
}

void copy_rows(const Rows& rows, const void* from, std::int64_t from_stride, void* to,
               std::int64_t to_stride) {
  // These copies are timed, so rows that lie alike on both sides go in one piece.
  if (from_stride == to_stride) {
    std::memcpy(to, from, rows.count * to_stride);
    return;
  }
  for (std::int64_t row = 0; row < rows.count; ++row) {
    std::memcpy(static_cast<char*>(to) + (row * to_stride),
                static_cast<const char*>(from) + (row * from_stride), rows.size_bytes);
  }
}

}  // namespace

Surface::Surface(Rows rows, std::int64_t allocated_bytes)
    : rows_(rows),
      surface_(create_surface(allocated_bytes)),
      wrapped_(send(sel::wrap_surface, ref_of(surface_))) {
  if (wrapped_ == nullptr) throw Error(ErrorCode::load_failed, "The framework did not take an IOSurface.");
}

void Surface::write(std::string_view bytes) const {
  require_size(bytes.size());
  const LockedSurface target(surface_, Access::write);
  copy_rows(rows_, bytes.data(), rows_.size_bytes, target.memory(), rows_.stride_bytes());
}

void Surface::read_into(std::string& bytes) const {
  require_size(bytes.size());
  const LockedSurface source(surface_, Access::read);
  copy_rows(rows_, source.memory(), rows_.stride_bytes(), bytes.data(), rows_.size_bytes);
}

void Surface::copy_from(const Surface& other) const {
  if (other.rows_ != rows_) {
    std::string bytes(other.size_bytes(), '\0');
    other.read_into(bytes);
    write(bytes);
    return;
  }
  const LockedSurface source(other.surface_, Access::read);
  const LockedSurface target(surface_, Access::write);
  copy_rows(rows_, source.memory(), rows_.stride_bytes(), target.memory(), rows_.stride_bytes());
}

void Surface::require_size(std::size_t given_bytes) const {
  if (std::cmp_equal(given_bytes, size_bytes())) return;
  throw Error(ErrorCode::invalid_input, "A tensor of {} bytes does not fit where the program declares {}.",
              given_bytes, size_bytes());
}

}  // namespace aneprof::ane
