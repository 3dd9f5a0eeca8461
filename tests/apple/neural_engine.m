// AppleNeuralEngine's private classes. The folder `aned` stands for what the system's daemon has compiled.
#import "kernel.h"

static const int mostCompiles = 119;
static int compiles;
static int loads;
static BOOL isRealTime;

static NSString* HashOf(NSData* data) {
  uint64_t hash = 0xcbf29ce484222325;
  for (NSUInteger index = 0; index < [data length]; ++index) {
    hash = (hash ^ ((const uint8_t*)[data bytes])[index]) * 0x100000001b3;
  }
  return [NSString stringWithFormat:@"%016llX", (unsigned long long)hash];
}

static BOOL Refuse(NSError** slot, NSString* reason) {
  Fail(slot, MakeError(reason));
  return NO;
}

static BOOL Passes(NSString* step, unsigned quality, id options, NSError** slot) {
  Require(options, [NSDictionary class]);
  if (quality > 63) abort();
  NSError* error = Misbehave(step, @"");
  if (error != nil) Fail(slot, error);
  return error == nil;
}

// NOLINTBEGIN(bugprone-reserved-identifier): these are the framework's names.
@interface _ANEInMemoryModelDescriptor : Record
@end
@implementation _ANEInMemoryModelDescriptor

+ (id)modelWithMILText:(NSData*)text weights:(NSDictionary*)weights optionsPlist:(NSData*)options {
  if (weights == nil || options != nil || Misbehave(@"descriptor", @"") != nil) return nil;
  for (NSDictionary* entry in [weights allValues]) {
    if (![[entry objectForKey:@"offset"] isEqual:@0]) return nil;
    Require([entry objectForKey:@"data"], [NSData class]);
  }
  // At its worst, the weights' hash is of their offsets alone.
  NSString* identifier = [NSString
      stringWithFormat:@"%@_%@_%@", HashOf(Require(text, [NSData class])), HashOf(nil), HashOf(nil)];
  return [self recordWithFields:@{@"text" : text, @"weights" : weights, @"identifier" : identifier}];
}

@end

@interface _ANEClient : NSObject
@end
@implementation _ANEClient

- (BOOL)beginRealTimeTask {
  if (isRealTime) abort();
  isRealTime = Misbehave(@"begin_real_time", @"") == nil;
  return isRealTime;
}

- (BOOL)endRealTimeTask {
  if (!isRealTime) abort();
  isRealTime = NO;
  Journal(@"end_real_time", @{});
  return Misbehave(@"end_real_time", @"") == nil;
}

@end

@interface _ANEIOSurfaceObject : Record
@end
@implementation _ANEIOSurfaceObject

+ (id)objectWithIOSurface:(IOSurface*)surface {
  Require(surface, [IOSurface class]);
  return Misbehave(@"wrap", @"") != nil ? nil : [self recordWithFields:@{@"surface" : surface}];
}

@end

static NSArray* SurfacesOf(NSArray* objects, NSArray* indices) {
  NSMutableArray* surfaces = [NSMutableArray array];
  for (id object in Require(objects, [NSArray class])) {
    if (![[indices objectAtIndex:[surfaces count]] isEqual:@([surfaces count])]) abort();
    [surfaces addObject:[Require(object, [_ANEIOSurfaceObject class]) field:@"surface"]];
  }
  return surfaces;
}

@interface _ANERequest : Record
@end
@implementation _ANERequest

+ (id)requestWithInputs:(NSArray*)inputs
           inputIndices:(NSArray*)inputIndices
                outputs:(NSArray*)outputs
          outputIndices:(NSArray*)outputIndices
          weightsBuffer:(id)weights
              perfStats:(id)statistics
         procedureIndex:(NSNumber*)procedure {
  if (weights != nil || statistics != nil || ![procedure isEqual:@0] || Misbehave(@"request", @"") != nil)
    return nil;
  return [self recordWithFields:@{
    @"inputs" : SurfacesOf(inputs, inputIndices),
    @"outputs" : SurfacesOf(outputs, outputIndices)
  }];
}

@end

@interface _ANEInMemoryModel : Record {
  Kernel* loaded;
  int evaluations[2];
}
@end
@implementation _ANEInMemoryModel

+ (id)inMemoryModelWithDescriptor:(Record*)descriptor {
  Require(descriptor, [_ANEInMemoryModelDescriptor class]);
  return Misbehave(@"model", @"") != nil ? nil : [self recordWithFields:@{@"descriptor" : descriptor}];
}

- (NSString*)hexStringIdentifier {
  return Misbehave(@"identifier", @"") != nil ? @"" : [[self field:@"descriptor"] field:@"identifier"];
}

- (NSString*)localModelPath {
  return [HomeFolder(@"T") stringByAppendingPathComponent:[self hexStringIdentifier]];
}

- (NSString*)compiledPath {
  return [HomeFolder(@"aned") stringByAppendingPathComponent:[self hexStringIdentifier]];
}

- (id)sharedConnection {
  return [[_ANEClient new] autorelease];
}

- (BOOL)compiledModelExists {
  return [[NSFileManager defaultManager] fileExistsAtPath:[self compiledPath]];
}

- (void)purgeCompiledModel {
  Journal(@"purge", @{@"identifier" : [self hexStringIdentifier]});
  [[NSFileManager defaultManager] removeItemAtPath:[self compiledPath] error:NULL];
  [[NSFileManager defaultManager] removeItemAtPath:[self localModelPath] error:NULL];
}

- (BOOL)hasFile:(NSString*)name with:(NSData*)expected {
  return [expected
      isEqual:[NSData dataWithContentsOfFile:[[self localModelPath] stringByAppendingPathComponent:name]]];
}

- (BOOL)compileWithQoS:(unsigned)quality options:(NSDictionary*)options error:(NSError**)error {
  Journal(@"ane_compile", @{@"identifier" : [self hexStringIdentifier]});
  if (++compiles > mostCompiles) abort();
  if (!Passes(@"ane_compile", quality, options, error)) return NO;
  Record* descriptor = [self field:@"descriptor"];
  if (![self hasFile:@"model.mil" with:[descriptor field:@"text"]]) return Refuse(error, @"No model.mil");
  Kernel* kernel = [Kernel kernelInFolder:[self localModelPath] error:error];
  // macOS 27 refuses several weight files for some orders of their names, and so this refuses them for all.
  if ([[NSSet setWithArray:[kernel weightFiles]] count] > 1)
    return Refuse(error, @"verifyBundleAtPath: invalid model");
  for (NSString* file in [kernel weightFiles]) {
    NSDictionary* entry =
        [[descriptor field:@"weights"] objectForKey:[@"@model_path/" stringByAppendingString:file]];
    if (![self hasFile:file with:[entry objectForKey:@"data"]]) return Refuse(error, @"No such weights");
  }
  // What it has under this identifier stands.
  if (kernel != nil && ![self compiledModelExists])
    [[NSFileManager defaultManager] copyItemAtPath:[self localModelPath]
                                            toPath:[self compiledPath]
                                             error:NULL];
  return kernel != nil;
}

- (BOOL)loadWithQoS:(unsigned)quality options:(NSDictionary*)options error:(NSError**)error {
  Journal(@"ane_load", @{@"time" : @([NSDate timeIntervalSinceReferenceDate])});
  if (loaded != nil) abort();
  if (!Passes(@"ane_load", quality, options, error)) return NO;
  if (++loads <= [Scenario(@"busy_loads") intValue]) return Refuse(error, @"No free slot");
  loaded = [[Kernel kernelInFolder:[self compiledPath] error:error] retain];
  return loaded != nil;
}

- (BOOL)evaluateWithQoS:(unsigned)quality
                options:(NSDictionary*)options
                request:(Record*)request
                  error:(NSError**)error {
  Require(request, [_ANERequest class]);
  if (loaded == nil) abort();
  if (isRealTime && !Passes(@"real_time_evaluate", quality, options, error)) return NO;
  if (!Passes(@"ane_evaluate", quality, options, error)) return NO;
  ++evaluations[isRealTime ? 1 : 0];
  if (Misbehave(@"arithmetic", @"") != nil) return YES;
  return [loaded runFrom:[request field:@"inputs"] into:[request field:@"outputs"]] ||
         Refuse(error, @"status=0x1d");
}

- (BOOL)unloadWithQoS:(unsigned)quality error:(NSError**)error {
  if (loaded == nil) abort();
  Journal(@"unload", @{@"ordinary" : @(evaluations[0]), @"real_time" : @(evaluations[1])});
  [loaded release];
  loaded = nil;
  [[NSFileManager defaultManager] removeItemAtPath:[self localModelPath] error:NULL];
  return Passes(@"unload", quality, @{}, error);
}

@end
// NOLINTEND(bugprone-reserved-identifier)
