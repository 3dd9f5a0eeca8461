#include "core/engines/coreml/pixel_buffer.hpp"

#include <memory>

#include "core/engines/coreml/memory_layout.hpp"
#include "core/values/error.hpp"

namespace aneprof::coreml {
namespace {

using objc::PixelBufferRef;
using Status = std::int32_t;
using LockFlags = std::uint64_t;

constexpr LockFlags for_writing = 0;
constexpr LockFlags read_only = 1;

template <class Signature>
Signature* core_video(const char* name) {
  return objc::find_function<Signature>("CoreVideo", name);
}

void check(Status status, std::string_view action) {
  if (status != 0)
    throw Error(ErrorCode::predict_failed, "Core Video could not {} an image (status {}).", action, status);
}

// A buffer's memory may be touched only while it is locked.
class LockedPixels {
 public:
  LockedPixels(PixelBufferRef buffer, LockFlags flags) : buffer_(buffer), flags_(flags) {
    check(core_video<Status(PixelBufferRef, LockFlags)>("CVPixelBufferLockBaseAddress")(buffer_, flags_),
          "lock");
  }
  LockedPixels(const LockedPixels&) = delete;
  LockedPixels& operator=(const LockedPixels&) = delete;
  ~LockedPixels() { unlock_(buffer_, flags_); }

  PixelRows rows() const {
    return {.format = core_video<PixelFormat(PixelBufferRef)>("CVPixelBufferGetPixelFormatType")(buffer_),
            .width = size("CVPixelBufferGetWidth"),
            .height = size("CVPixelBufferGetHeight"),
            .bytes_per_row = size("CVPixelBufferGetBytesPerRow"),
            .memory = static_cast<char*>(
                core_video<void*(PixelBufferRef)>("CVPixelBufferGetBaseAddress")(buffer_))};
  }

 private:
  std::int64_t size(const char* getter) const {
    return static_cast<std::int64_t>(core_video<std::size_t(PixelBufferRef)>(getter)(buffer_));
  }

  Status (*unlock_)(PixelBufferRef, LockFlags) =
      core_video<Status(PixelBufferRef, LockFlags)>("CVPixelBufferUnlockBaseAddress");
  PixelBufferRef buffer_;
  LockFlags flags_;
};

}  // namespace

objc::Object make_image_value(const Feature& image, const Tensor& pixels) {
  using Create = Status(const void* allocator, std::size_t width, std::size_t height, PixelFormat,
                        const void* attributes, PixelBufferRef*);
  PixelBufferRef buffer = nullptr;
  check(core_video<Create>("CVPixelBufferCreate")(nullptr, pixels.shape().at(3), pixels.shape().at(2),
                                                  pixel_format_of(image), nullptr, &buffer),
        "create");
  const std::unique_ptr<objc::PixelBufferInstance, void (*)(PixelBufferRef)> owner(
      buffer, core_video<void(PixelBufferRef)>("CVPixelBufferRelease"));
  write_pixels(pixels, image, LockedPixels(buffer, for_writing).rows());
  return objc::send(objc::sel::value_with_pixel_buffer, buffer);
}

Tensor read_image(const Feature& image, PixelBufferRef buffer) {
  const LockedPixels locked(buffer, read_only);
  return read_pixels(image, locked.rows());
}

}  // namespace aneprof::coreml
