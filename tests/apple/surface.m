// IOSurface. Its memory is exactly as large as was asked, and can be reached only under a lock.
#import "surface.h"

NSString* const kIOSurfaceWidth = @"IOSurfaceWidth";
NSString* const kIOSurfaceHeight = @"IOSurfaceHeight";
NSString* const kIOSurfaceBytesPerElement = @"IOSurfaceBytesPerElement";
NSString* const kIOSurfaceBytesPerRow = @"IOSurfaceBytesPerRow";
NSString* const kIOSurfaceAllocSize = @"IOSurfaceAllocSize";
NSString* const kIOSurfacePixelFormat = @"IOSurfacePixelFormat";

@implementation IOSurface

- (void)dealloc {
  if (isLocked) abort();
  free(bytes);
  [super dealloc];
}

@end

IOSurface* IOSurfaceCreate(NSDictionary* properties) {
  NSNumber* size = Require([properties objectForKey:kIOSurfaceAllocSize], [NSNumber class]);
  NSDictionary* expected = @{
    kIOSurfaceWidth : size,
    kIOSurfaceHeight : @1,
    kIOSurfaceBytesPerElement : @1,
    kIOSurfaceBytesPerRow : size,
    kIOSurfaceAllocSize : size,
    kIOSurfacePixelFormat : @0
  };
  Journal(@"surface", @{@"size" : size});
  if (![expected isEqual:properties] || [size longLongValue] <= 0 || Misbehave(@"surface", @"") != nil)
    return nil;
  IOSurface* surface = [IOSurface new];
  surface->size = [size unsignedLongLongValue];
  surface->bytes = calloc(1, surface->size);
  return surface;
}

size_t IOSurfaceGetAllocSize(IOSurface* surface) {
  return surface->size;
}

int32_t IOSurfaceLock(IOSurface* surface, uint32_t options, const uint32_t* seed) {
  if (surface->isLocked || options > 1 || seed != NULL) abort();
  if (Misbehave(@"lock", @"") != nil) return 1;
  surface->isLocked = YES;
  surface->lockOptions = options;
  return 0;
}

int32_t IOSurfaceUnlock(IOSurface* surface, uint32_t options, const uint32_t* seed) {
  if (!surface->isLocked || options != surface->lockOptions || seed != NULL) abort();
  surface->isLocked = NO;
  return 0;
}

void* IOSurfaceGetBaseAddress(IOSurface* surface) {
  return surface->isLocked ? surface->bytes : NULL;
}
