// Core Video's pixel buffers, with padded rows.
#import "feature_values.h"

enum { Success = 0, InvalidArgument = -6661, InvalidPixelFormat = -6680 };
static const size_t rowAlignment = 64;

static size_t BytesPerPixel(uint32_t format) {
  switch (format) {
    case 'BGRA': return 4;
    case 'L00h': return 2;
    case 'L008': return 1;
    default: return 0;
  }
}

@implementation PixelBuffer

- (size_t)usedBytesPerRow {
  return width * BytesPerPixel(format);
}

- (void)dealloc {
  if (isLocked) abort();
  free(bytes);
  [super dealloc];
}

@end

int32_t CVPixelBufferCreate(const void* allocator, size_t width, size_t height, uint32_t format,
                            const void* attributes, PixelBuffer** out) {
  if (allocator != NULL || attributes != NULL || width == 0 || height == 0) return InvalidArgument;
  if (BytesPerPixel(format) == 0) return InvalidPixelFormat;
  PixelBuffer* buffer = [PixelBuffer new];
  buffer->width = width;
  buffer->height = height;
  buffer->format = format;
  buffer->bytesPerRow = (([buffer usedBytesPerRow] / rowAlignment) + 1) * rowAlignment;
  buffer->bytes = calloc(height, buffer->bytesPerRow);
  *out = buffer;
  return Success;
}

void CVPixelBufferRelease(PixelBuffer* buffer) {
  [buffer release];
}

int32_t CVPixelBufferLockBaseAddress(PixelBuffer* buffer, uint64_t flags) {
  if (buffer == nil) return InvalidArgument;
  buffer->isLocked = YES;
  buffer->lockFlags = flags;
  return Success;
}

int32_t CVPixelBufferUnlockBaseAddress(PixelBuffer* buffer, uint64_t flags) {
  if (!buffer->isLocked || flags != buffer->lockFlags) abort();
  buffer->isLocked = NO;
  return Success;
}

void* CVPixelBufferGetBaseAddress(PixelBuffer* buffer) {
  return buffer->isLocked ? buffer->bytes : NULL;
}

size_t CVPixelBufferGetWidth(PixelBuffer* buffer) {
  return buffer->width;
}

size_t CVPixelBufferGetHeight(PixelBuffer* buffer) {
  return buffer->height;
}

size_t CVPixelBufferGetBytesPerRow(PixelBuffer* buffer) {
  return buffer->bytesPerRow;
}

uint32_t CVPixelBufferGetPixelFormatType(PixelBuffer* buffer) {
  return buffer->format;
}
