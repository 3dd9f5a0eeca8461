#import "model.h"

#include <unistd.h>

#import "prediction.h"

static void Spend(NSString* duration) {
  const unsigned milliseconds = [[Scenario(@"milliseconds") objectForKey:duration] unsignedIntValue];
  if (milliseconds > 0) usleep(1000 * milliseconds);
}

BOOL IsCompiledModel(NSURL* url) {
  NSString* path = [Require(url, [NSURL class]) path];
  return [[path pathExtension] isEqual:@"mlmodelc"] &&
         [[NSFileManager defaultManager]
             fileExistsAtPath:[path stringByAppendingPathComponent:@"coremldata.bin"]];
}

// Like Core ML's, the cache goes by the path, by when the model was put there, and by the configuration.
static BOOL AddCacheEntry(NSString* path, MLModelConfiguration* configuration) {
  NSDate* written = [[[NSFileManager defaultManager] attributesOfItemAtPath:path
                                                                      error:NULL] fileModificationDate];
  NSString* model = [NSString stringWithFormat:@"%@ %f", path, [written timeIntervalSince1970]];
  NSString* folder =
      [NSString stringWithFormat:@"Library/Caches/%@/com.apple.e5rt.e5bundlecache/24A335/%lX/%@-%@.bundle",
                                 [[NSProcessInfo processInfo] processName], (unsigned long)[model hash],
                                 [configuration units], [configuration function]];
  NSString* file = [HomeFolder(folder) stringByAppendingPathComponent:@"H16G.e5"];
  if ([[NSFileManager defaultManager] fileExistsAtPath:file]) return NO;
  return [[NSMutableData dataWithLength:4096] writeToFile:file atomically:NO];
}

NSError* Specialize(NSString* step, NSURL* url, MLModelConfiguration* configuration) {
  NSString* chosen = [[configuration settings] objectForKey:@"function"];
  if (chosen != nil && ![[Scenario(@"model") objectForKey:@"function_names"] containsObject:chosen]) {
    return MakeError(@"`MLModelConfiguration`'s `.functionName` property must be `nil` unless the model type "
                     @"is ML Program.");
  }
  // As macOS does when the disk is nearly full. The folder is moved, since Linux would reuse its inodes.
  if ([Scenario(@"purges_before_loads") boolValue])
    [[NSFileManager defaultManager]
        moveItemAtPath:HomeFolder(@"Library/Caches")
                toPath:[HomeFolder(@"purged") stringByAppendingPathComponent:[[NSUUID UUID] UUIDString]]
                 error:NULL];
  const BOOL isCold = AddCacheEntry([url path], configuration);
  Journal(step, @{@"path" : [url path], @"cold" : @((int)isCold), @"settings" : [configuration settings]});
  if ([[configuration units] isEqual:@"cpu_and_gpu"])
    HomeFolder(
        [NSString stringWithFormat:@"T/com.apple.MetalPerformanceShadersGraph/mpsgraph-%d-1", getpid()]);
  Spend(isCold ? @"cold" : @"warm");
  return Misbehave(step, [configuration units]);
}

static BOOL IsWholeSource(NSString* source) {
  NSFileManager* files = [NSFileManager defaultManager];
  if ([[source pathExtension] isEqual:@"mlmodel"]) return [files fileExistsAtPath:source];
  NSData* manifest = [NSData dataWithContentsOfFile:[source stringByAppendingPathComponent:@"Manifest.json"]];
  if (![[source pathExtension] isEqual:@"mlpackage"] || manifest == nil) return NO;
  for (NSDictionary* item in
       [[[NSJSONSerialization JSONObjectWithData:manifest options:0
                                           error:NULL] objectForKey:@"itemInfoEntries"] allValues]) {
    if (![files
            fileExistsAtPath:[NSString stringWithFormat:@"%@/Data/%@", source, [item objectForKey:@"path"]]])
      return NO;
  }
  return YES;
}

static NSURL* Compile(NSString* source, NSError** error) {
  if (!IsWholeSource(source))
    return Fail(error, MakeError(@"The model, or an item of its manifest, does not exist."));
  NSString* stem = [[source lastPathComponent] stringByDeletingPathExtension];
  NSString* result =
      HomeFolder([NSString stringWithFormat:@"T/%@_%@.mlmodelc", stem, [[NSUUID UUID] UUIDString]]);
  [[NSMutableData dataWithLength:4096] writeToFile:[result stringByAppendingPathComponent:@"coremldata.bin"]
                                        atomically:NO];
  Journal(@"compile", @{@"path" : source});
  *error = Misbehave(@"compile", @"");
  return *error == nil ? [NSURL fileURLWithPath:result] : nil;
}

@interface MLModelDescription : NSObject
@end
@implementation MLModelDescription
- (NSArray*)classLabels {
  return [Scenario(@"model") objectForKey:@"class_labels"];
}
@end

@interface MLState : NSObject
@end
@implementation MLState
@end

@interface MLModel : Record {
  NSInteger predictions;
}
@end

@interface MLDelegateModel : MLModel
@end

@implementation MLModel

LACKS_MISSING_SELECTORS

+ (NSArray*)availableComputeDevices {
  return DevicesNamed(Scenario(@"devices"));
}

+ (void)compileModelAtURL:(NSURL*)url completionHandler:(void (^)(NSURL*, NSError*))handler {
  RunLater(@[ Require(url, [NSURL class]) ], ^{
    NSError* error = nil;
    NSURL* compiled = Compile([url path], &error);
    handler(compiled, error);
  });
}

+ (id)modelWithContentsOfURL:(NSURL*)url
               configuration:(MLModelConfiguration*)configuration
                       error:(NSError**)error {
  Require(configuration, [MLModelConfiguration class]);
  NSError* refusal = IsCompiledModel(url) ? Specialize(@"load", url, configuration)
                                          : MakeError(@"Unable to load the model. Compile it first.");
  if (refusal != nil) return Fail(error, refusal);
  NSDictionary* signature =
      [[Scenario(@"model") objectForKey:@"signatures"] objectForKey:[configuration function]];
  return [MLDelegateModel recordWithFields:@{@"configuration" : configuration, @"signature" : signature}];
}

- (MLModelDescription*)modelDescription {
  return [[MLModelDescription new] autorelease];
}

- (BOOL)isStateful {
  return [[[self field:@"signature"] objectForKey:@"states"] count] > 0;
}

- (MLState*)newState {
  RAISE_IF_MISSING;
  if (![self isStateful])
    [NSException raise:NSInternalInconsistencyException format:@"This engine has no state."];
  return [MLState new];
}

- (id)predict:(MLDictionaryFeatureProvider*)inputs error:(NSError**)error {
  NSDictionary* signature = [self field:@"signature"];
  NSString* units = [[self field:@"configuration"] units];
  NSError* refusal = CheckInputs(signature, Require(inputs, [MLDictionaryFeatureProvider class]));
  if (refusal == nil) refusal = Misbehave(@"predict", units);
  if (refusal != nil) return Fail(error, refusal);
  if (++predictions == 1) Journal(@"predict", @{@"inputs" : DescribeInputs(signature, inputs)});
  if (predictions % 1000 == 0)
    Journal(@"census", @{@"predictions" : @(predictions), @"live" : LiveObjects()});
  Spend(units);
  return MakeOutputs(signature);
}

- (id)predictionFromFeatures:(MLDictionaryFeatureProvider*)inputs error:(NSError**)error {
  return [self isStateful] ? Fail(error, MakeError(@"A stateful model needs an MLState."))
                           : [self predict:inputs error:error];
}

- (id)predictionFromFeatures:(MLDictionaryFeatureProvider*)inputs
                  usingState:(MLState*)state
                       error:(NSError**)error {
  Require(state, [MLState class]);
  return [self predict:inputs error:error];
}

@end

@implementation MLDelegateModel

- (void)dealloc {
  Misbehave(@"release", [[self field:@"configuration"] units]);
  [super dealloc];
}

- (id)program {
  RAISE_IF_MISSING;
  return EngineFor([self field:@"configuration"]);
}

@end
