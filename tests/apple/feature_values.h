// The values that go into and come out of a prediction.
#import "scenario.h"

enum { MLFloat16 = 65552, MLFloat32 = 65568, MLFloat64 = 65600, MLInt8 = 131080, MLInt32 = 131104 };
enum {
  MLInt64Type = 1,
  MLDoubleType,
  MLStringType,
  MLImageType,
  MLMultiArrayType,
  MLDictionaryType,
  MLSequenceType
};

// Its rows are padded, and the padding is NaN, so that a caller who ignores the strides is found out.
@interface MLMultiArray : NSObject {
  NSArray* shape;
  NSArray* strides;
  NSInteger dataType;
  NSInteger size;
  char* bytes;
}
- (id)initWithShape:(NSArray*)given dataType:(NSInteger)type error:(NSError**)error;
- (NSArray*)shape;
- (NSInteger)dataType;
- (NSInteger)count;
// By position in row-major order.
- (double)numberAt:(NSInteger)position;
- (void)setNumber:(double)number at:(NSInteger)position;
@end

// What a CVPixelBufferRef points to.
@interface PixelBuffer : NSObject {
 @public
  size_t width;
  size_t height;
  size_t bytesPerRow;
  uint32_t format;
  uint8_t* bytes;
  BOOL isLocked;
  uint64_t lockFlags;
}
// The bytes of one row's pixels.
- (size_t)usedBytesPerRow;
@end

int32_t CVPixelBufferCreate(const void* allocator, size_t width, size_t height, uint32_t format,
                            const void* attributes, PixelBuffer** out);

@interface MLSequence : Record
@end

@interface MLFeatureValue : Record
+ (id)valueOfType:(NSInteger)type holding:(id)content;
- (NSInteger)type;
@end

@interface MLDictionaryFeatureProvider : Record
- (MLFeatureValue*)featureValueForName:(NSString*)name;
@end
