#import "feature_values.h"

// Core ML's own arrays can have rows that are aligned to this.
static const NSInteger rowAlignment = 64;

@implementation MLMultiArray

- (NSInteger)elementSize {
  return (dataType & 0xFF) / 8;
}

- (id)initWithShape:(NSArray*)given dataType:(NSInteger)type error:(NSError**)error {
  self = [super init];
  dataType = type;
  shape = [Require(given, [NSArray class]) copy];
  if (![@[ @(MLFloat16), @(MLFloat32), @(MLFloat64), @(MLInt8), @(MLInt32) ] containsObject:@(type)] ||
      [shape count] == 0) {
    [self release];
    return Fail(error, MakeError(@"The shape or the data type is invalid."));
  }
  NSMutableArray* steps = [NSMutableArray array];
  const NSInteger alignment = rowAlignment / [self elementSize];
  NSInteger step = 1;
  for (NSNumber* length in [shape reverseObjectEnumerator]) {
    [steps insertObject:@(step) atIndex:0];
    step *= [Require(length, [NSNumber class]) integerValue];
    if ([steps count] == 1) step = ((step / alignment) + 1) * alignment;
  }
  strides = [steps copy];
  size = step * [self elementSize];
  bytes = malloc(size);
  memset(bytes, 0xFF, size);
  return self;
}

- (void)dealloc {
  [shape release];
  [strides release];
  free(bytes);
  [super dealloc];
}

- (NSArray*)shape {
  return shape;
}

- (NSArray*)strides {
  return strides;
}

- (NSInteger)dataType {
  return dataType;
}

- (NSInteger)count {
  NSInteger count = 1;
  for (NSNumber* length in shape) {
    count *= [length integerValue];
  }
  return count;
}

- (void)getBytesWithHandler:(void (^)(const void*, NSInteger))handler {
  handler(bytes, size);
}

- (void)getMutableBytesWithHandler:(void (^)(void*, NSInteger, NSArray*))handler {
  handler(bytes, size, strides);
}

- (void*)addressOf:(NSInteger)position {
  const NSInteger rowLength = [[shape lastObject] integerValue];
  const NSInteger rowStride =
      [shape count] > 1 ? [[strides objectAtIndex:[shape count] - 2] integerValue] : 0;
  return bytes + (((position / rowLength * rowStride) + (position % rowLength)) * [self elementSize]);
}

- (double)numberAt:(NSInteger)position {
  const void* address = [self addressOf:position];
  switch (dataType) {
    case MLFloat16: return *(const _Float16*)address;
    case MLFloat32: return *(const float*)address;
    case MLInt8: return *(const int8_t*)address;
    case MLInt32: return *(const int32_t*)address;
    default: return *(const double*)address;
  }
}

- (void)setNumber:(double)number at:(NSInteger)position {
  void* address = [self addressOf:position];
  switch (dataType) {
    case MLFloat16: *(_Float16*)address = (_Float16)number; break;
    case MLFloat32: *(float*)address = (float)number; break;
    case MLInt8: *(int8_t*)address = (int8_t)number; break;
    case MLInt32: *(int32_t*)address = (int32_t)number; break;
    default: *(double*)address = number;
  }
}

@end
