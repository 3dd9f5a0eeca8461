#import "scenario.h"

@interface IOSurface : NSObject {
 @public
  char* bytes;
  size_t size;
  BOOL isLocked;
  uint32_t lockOptions;
}
@end
