// What Apple's runtime, Foundation, IOKit and Metal have, and GNUstep lacks.
#include <dlfcn.h>

#import "scenario.h"

typedef id (*Preprocessor)(id);
static Preprocessor preprocessor;

Preprocessor objc_setExceptionPreprocessor(Preprocessor replacement) {
  const Preprocessor earlier = preprocessor;
  preprocessor = replacement;
  return earlier;
}

// This library comes before the runtime in the search for symbols, so Foundation's throws arrive here too.
void objc_exception_throw(id exception) {
  void (*const original)(id) = dlsym(RTLD_NEXT, "objc_exception_throw");
  original(preprocessor != NULL ? preprocessor(exception) : exception);
}

@interface IOPowerSources : NSObject
@end
@implementation IOPowerSources
@end

id IOPSCopyPowerSourcesInfo(void) {
  return [IOPowerSources new];
}

id IOPSGetProvidingPowerSourceType(id snapshot) {
  Require(snapshot, [IOPowerSources class]);
  return Scenario(@"power_source");
}

void MTLSetShaderCachePath(NSString* path) {
  Journal(@"shader_cache", @{@"path" : Require(path, [NSString class])});
}

@interface ActivityToken : NSObject
@end
@implementation ActivityToken
- (void)dealloc {
  Journal(@"activity_ended", @{});
  [super dealloc];
}
@end

@implementation NSProcessInfo (Apple)

- (NSInteger)thermalState {
  return [Scenario(@"thermal_state") integerValue];
}

- (BOOL)isLowPowerModeEnabled {
  return [Scenario(@"low_power_mode") boolValue];
}

- (id)beginActivityWithOptions:(uint64_t)options reason:(NSString*)reason {
  Journal(@"activity", @{@"options" : @(options), @"reason" : Require(reason, [NSString class])});
  return [[ActivityToken new] autorelease];
}

@end

@implementation NSFileManager (Apple)

- (NSURL*)temporaryDirectory {
  return [NSURL fileURLWithPath:HomeFolder(@"T")];
}

- (NSArray*)URLsForDirectory:(NSUInteger)directory inDomains:(NSUInteger)domains {
  // Apple's numbers for the caches and the user's domain.
  return directory == 13 && domains == 1 ? @[ [NSURL fileURLWithPath:HomeFolder(@"Library/Caches")] ] : @[];
}

@end
