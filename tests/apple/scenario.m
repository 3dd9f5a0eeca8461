#import "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_t latestThread;
static BOOL hasThread;

id Scenario(NSString* key) {
  static NSDictionary* scenario;
  if (scenario == nil) {
    NSData* text =
        [NSData dataWithContentsOfFile:[NSString stringWithUTF8String:getenv("ANEPROF_COREML_SCENARIO")]];
    scenario = [[NSJSONSerialization JSONObjectWithData:text options:0 error:NULL] retain];
  }
  return [scenario objectForKey:key];
}

NSString* HomeFolder(NSString* name) {
  // The variable moves the home folder, and not the temporary one.
  const char* moved = [name hasPrefix:@"Library"] ? getenv("CFFIXED_USER_HOME") : NULL;
  NSString* home = moved != NULL ? [NSString stringWithUTF8String:moved] : Scenario(@"home");
  NSString* path = [home stringByAppendingPathComponent:name];
  [[NSFileManager defaultManager] createDirectoryAtPath:path
                            withIntermediateDirectories:YES
                                             attributes:nil
                                                  error:NULL];
  return path;
}

void Journal(NSString* event, NSDictionary* facts) {
  NSMutableDictionary* entry = [NSMutableDictionary dictionaryWithDictionary:facts];
  [entry addEntriesFromDictionary:@{@"event" : event, @"pid" : @(getpid())}];
  NSMutableData* line = [NSMutableData dataWithData:[NSJSONSerialization dataWithJSONObject:entry
                                                                                    options:0
                                                                                      error:NULL]];
  [line appendBytes:"\n" length:1];
  const int file = open([[Scenario(@"home") stringByAppendingPathComponent:@"journal"] UTF8String],
                        O_WRONLY | O_APPEND | O_CREAT, 0644);
  if (write(file, [line bytes], [line length]) < 0) abort();
  close(file);
}

NSDictionary* LiveObjects(void) {
  NSMutableDictionary* counts = [NSMutableDictionary dictionary];
  for (const Class* kind = GSDebugAllocationClassList(); *kind != Nil; ++kind) {
    const int count = GSDebugAllocationCount(*kind);
    if (count > 0) [counts setObject:@(count) forKey:NSStringFromClass(*kind)];
  }
  return counts;
}

static void JournalExit(void) {
  if (hasThread) pthread_join(latestThread, NULL);
  @autoreleasepool {
    Journal(@"exit", @{@"live" : LiveObjects()});
  }
}

NSError* Misbehave(NSString* step, NSString* units) {
  for (NSDictionary* fault in Scenario(@"faults")) {
    NSArray* only = [fault objectForKey:@"units"];
    if (![[fault objectForKey:@"at"] isEqual:step] || (only != nil && ![only containsObject:units])) continue;
    NSString* action = [fault objectForKey:@"do"];
    NSString* text = [fault objectForKey:@"text"];
    if ([action isEqual:@"stdout"]) fputs([text UTF8String], stdout);
    if ([action isEqual:@"stderr"]) fputs([text UTF8String], stderr);

    if ([action isEqual:@"abort"]) abort();
    if ([action isEqual:@"kill"]) raise(SIGKILL);
    if ([action isEqual:@"throw"]) [NSException raise:NSInternalInconsistencyException format:@"%@", text];
    if ([action isEqual:@"error"]) return MakeError(text);
    while ([action isEqual:@"hang"]) {
      pause();
    }
  }
  return nil;
}

NSError* MakeError(NSString* description) {
  return [NSError errorWithDomain:@"com.apple.CoreML"
                             code:0
                         userInfo:@{NSLocalizedDescriptionKey : description}];
}

id Fail(NSError** slot, NSError* error) {
  if (slot != NULL) *slot = error;
  return nil;
}

id Require(id object, Class expected) {
  if (![object isKindOfClass:expected]) {
    [NSException raise:NSInvalidArgumentException
                format:@"Expected %@, and got %@", expected, [object class]];
  }
  return object;
}

static void* RunBlock(void* copy) {
  GSRegisterCurrentThread();
  @autoreleasepool {
    ((void (^)(void))copy)();
  }
  Block_release(copy);
  GSUnregisterCurrentThread();
  return NULL;
}

void RunLater(NSArray* keep, void (^work)(void)) {
  if (hasThread) pthread_join(latestThread, NULL);
  // On this runtime, a block does not retain the objects that it captures.
  [keep retain];
  hasThread = pthread_create(&latestThread, NULL, RunBlock, Block_copy(^{
                work();
                [keep release];
              })) == 0;
}

@implementation Record

+ (id)recordWithFields:(NSDictionary*)given {
  Record* record = [[self new] autorelease];
  record->fields = [given retain];
  return record;
}

- (id)field:(NSString*)name {
  return [fields objectForKey:name];
}

- (void)dealloc {
  [fields release];
  [super dealloc];
}

@end

__attribute__((constructor)) static void StartCounting(void) {
  GSDebugAllocationActive(YES);
  atexit(JournalExit);
}
