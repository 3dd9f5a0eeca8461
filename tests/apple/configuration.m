#import "configuration.h"

@interface MLCPUComputeDevice : NSObject
@end
@implementation MLCPUComputeDevice
@end

@interface MLGPUComputeDevice : NSObject
@end
@implementation MLGPUComputeDevice
@end

@interface MLNeuralEngineComputeDevice : NSObject
@end
@implementation MLNeuralEngineComputeDevice
@end

NSArray* DevicesNamed(NSArray* names) {
  NSDictionary* classes = @{
    @"cpu" : [MLCPUComputeDevice class],
    @"gpu" : [MLGPUComputeDevice class],
    @"ane" : [MLNeuralEngineComputeDevice class]
  };
  NSMutableArray* devices = [NSMutableArray array];
  for (NSString* name in names) {
    [devices addObject:[[[classes objectForKey:name] new] autorelease]];
  }
  return devices;
}

@interface MLOptimizationHints : NSObject {
 @public
  NSInteger reshapeFrequency;
  NSInteger specializationStrategy;
}
@end

@implementation MLOptimizationHints

LACKS_MISSING_SELECTORS

- (void)setReshapeFrequency:(NSInteger)frequency {
  reshapeFrequency = frequency;
}

- (void)setSpecializationStrategy:(NSInteger)strategy {
  RAISE_IF_MISSING;
  specializationStrategy = strategy;
}

@end

@implementation MLModelConfiguration

LACKS_MISSING_SELECTORS

- (id)init {
  self = [super init];
  settings = [@{@"units" : @"all"} mutableCopy];
  return self;
}

- (void)dealloc {
  [settings release];
  [super dealloc];
}

- (void)setComputeUnits:(NSInteger)units {
  [settings setObject:[@[ @"cpu_only", @"cpu_and_gpu", @"all", @"cpu_and_neural_engine" ] objectAtIndex:units]
               forKey:@"units"];
}

- (void)setFunctionName:(NSString*)name {
  RAISE_IF_MISSING;
  [settings setObject:Require(name, [NSString class]) forKey:@"function"];
}

// It copies, so a later change to the hints is lost.
- (void)setOptimizationHints:(MLOptimizationHints*)hints {
  Require(hints, [MLOptimizationHints class]);
  [settings setObject:@(hints->reshapeFrequency) forKey:@"reshape_frequency"];
  [settings setObject:@(hints->specializationStrategy) forKey:@"specialization_strategy"];
}

- (void)setAllowLowPrecisionAccumulationOnGPU:(BOOL)allowed {
  if (allowed) [settings setObject:@1 forKey:@"low_precision"];
}

- (void)setProfilingOptions:(NSInteger)options {
  RAISE_IF_MISSING;
  [settings setObject:@(options) forKey:@"profiling"];
}

- (NSDictionary*)settings {
  return settings;
}

- (NSString*)units {
  return [settings objectForKey:@"units"];
}

- (NSString*)function {
  NSString* chosen = [settings objectForKey:@"function"];
  return chosen != nil ? chosen : [Scenario(@"model") objectForKey:@"default_function"];
}

- (NSString*)deviceFor:(NSDictionary*)operation {
  if ([operation objectForKey:@"device"] != nil) return [operation objectForKey:@"device"];
  NSDictionary* preferences =
      @{@"all" : @[ @"ane", @"gpu" ], @"cpu_and_gpu" : @[ @"gpu" ], @"cpu_and_neural_engine" : @[ @"ane" ]};
  for (NSString* device in [preferences objectForKey:[self units]]) {
    if ([[operation objectForKey:@"supported"] containsObject:device] &&
        [Scenario(@"devices") containsObject:device])
      return device;
  }
  return @"cpu";
}

@end
