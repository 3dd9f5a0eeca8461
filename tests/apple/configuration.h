#import "scenario.h"

@interface MLModelConfiguration : NSObject {
  NSMutableDictionary* settings;
}
// What has been set, as JSON.
- (NSDictionary*)settings;
// "cpu_only" and so on.
- (NSString*)units;
// The function that a model loaded with it runs.
- (NSString*)function;
// The best of an op's `supported` devices that the setting allows and the machine has.
- (NSString*)deviceFor:(NSDictionary*)operation;
@end

// The MLComputeDevice objects for "cpu", "gpu" and "ane".
NSArray* DevicesNamed(NSArray* names);

// An object of an older macOS, or one whose private methods are gone, is told so by the scenario's `missing`.
#define LACKS_MISSING_SELECTORS                                                     \
  -(BOOL)respondsToSelector : (SEL)selector {                                       \
    return ![Scenario(@"missing") containsObject:NSStringFromSelector(selector)] && \
           [super respondsToSelector:selector];                                     \
  }
#define RAISE_IF_MISSING \
  if (![self respondsToSelector:_cmd]) [self doesNotRecognizeSelector:_cmd]
