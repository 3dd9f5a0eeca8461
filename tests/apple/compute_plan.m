#import "model.h"

@interface MLModelStructure : Record
@end
@implementation MLModelStructure
GETTER(program)
GETTER(neuralNetwork)
GETTER(pipeline)
@end

@interface MLModelStructureProgram : Record
@end
@implementation MLModelStructureProgram
GETTER(functions)
@end

@interface MLModelStructureProgramFunction : Record
@end
@implementation MLModelStructureProgramFunction
GETTER(block)
@end

@interface MLModelStructureProgramBlock : Record
@end
@implementation MLModelStructureProgramBlock
GETTER(operations)
@end

@interface MLModelStructureProgramOperation : Record
@end
@implementation MLModelStructureProgramOperation
GETTER(operatorName)
GETTER(outputs)
GETTER(blocks)
@end

@interface MLModelStructureProgramNamedValueType : Record
@end
@implementation MLModelStructureProgramNamedValueType
GETTER(name)
@end

@interface MLModelStructureNeuralNetwork : Record
@end
@implementation MLModelStructureNeuralNetwork
GETTER(layers)
@end

@interface MLModelStructureNeuralNetworkLayer : Record
@end
@implementation MLModelStructureNeuralNetworkLayer
GETTER(name)
GETTER(type)
@end

@interface MLModelStructurePipeline : Record
@end
@implementation MLModelStructurePipeline
GETTER(subModelNames)
GETTER(subModels)
@end

@interface MLComputePlanDeviceUsage : Record
@end
@implementation MLComputePlanDeviceUsage
GETTER(preferredComputeDevice)
GETTER(supportedComputeDevices)
@end

@interface MLComputePlanCost : Record
@end
@implementation MLComputePlanCost
- (double)weight {
  return [[self field:@"weight"] doubleValue];
}
@end

static NSArray* Map(NSArray* items, id (^convert)(id)) {
  NSMutableArray* converted = [NSMutableArray array];
  for (id item in items) {
    [converted addObject:convert(item)];
  }
  return converted;
}

static id MakeBlock(NSArray* operations) {
  id (^makeOutput)(id) = ^(id name) {
    return [MLModelStructureProgramNamedValueType recordWithFields:@{@"name" : name}];
  };
  id (^makeOperation)(id) = ^(id facts) {
    return [MLModelStructureProgramOperation recordWithFields:@{
      @"facts" : facts,
      @"operatorName" : [facts objectForKey:@"type"],
      @"outputs" : Map([facts objectForKey:@"outputs"], makeOutput),
      @"blocks" : Map([facts objectForKey:@"blocks"],
                      ^(id nested) {
                        return MakeBlock(nested);
                      })
    }];
  };
  return [MLModelStructureProgramBlock recordWithFields:@{@"operations" : Map(operations, makeOperation)}];
}

static id MakeProgram(NSDictionary* blocks) {
  NSMutableDictionary* functions = [NSMutableDictionary dictionary];
  for (NSString* name in blocks) {
    [functions setObject:[MLModelStructureProgramFunction
                             recordWithFields:@{@"block" : MakeBlock([blocks objectForKey:name])}]
                  forKey:name];
  }
  return [MLModelStructureProgram recordWithFields:@{@"functions" : functions}];
}

static id MakeLayer(NSDictionary* facts) {
  return [MLModelStructureNeuralNetworkLayer recordWithFields:@{
    @"facts" : facts,
    @"name" : [facts objectForKey:@"name"],
    @"type" : [facts objectForKey:@"type"]
  }];
}

static id MakeStructure(NSDictionary* facts) {
  NSDictionary* program = [facts objectForKey:@"program"];
  NSArray* layers = [facts objectForKey:@"layers"];
  NSArray* stages = [facts objectForKey:@"stages"];
  NSMutableDictionary* parts = [NSMutableDictionary dictionary];
  if (program != nil) [parts setObject:MakeProgram(program) forKey:@"program"];
  if (layers != nil) {
    NSArray* made = Map(layers, ^(id layer) {
      return MakeLayer(layer);
    });
    [parts setObject:[MLModelStructureNeuralNetwork recordWithFields:@{@"layers" : made}]
              forKey:@"neuralNetwork"];
  }
  if (stages != nil) {
    NSArray* made = Map(stages, ^(id stage) {
      return MakeStructure(stage);
    });
    [parts setObject:[MLModelStructurePipeline recordWithFields:@{
             @"subModels" : made,
             @"subModelNames" : [facts objectForKey:@"stage_names"]
           }]
              forKey:@"pipeline"];
  }
  return [MLModelStructure recordWithFields:parts];
}

@interface MLComputePlan : Record
@end

@implementation MLComputePlan

GETTER(modelStructure)

+ (void)loadContentsOfURL:(NSURL*)url
            configuration:(MLModelConfiguration*)configuration
        completionHandler:(void (^)(MLComputePlan*, NSError*))handler {
  RunLater(@[ Require(url, [NSURL class]), Require(configuration, [MLModelConfiguration class]) ], ^{
    // Core ML throws on its own queue, where nothing can catch it.
    if (!IsCompiledModel(url)) abort();
    NSError* refusal = Specialize(@"plan", url, configuration);
    NSDictionary* parts = @{
      @"configuration" : configuration,
      @"modelStructure" : MakeStructure([Scenario(@"model") objectForKey:@"structure"])
    };
    handler(refusal == nil ? [self recordWithFields:parts] : nil, refusal);
  });
}

- (id)usageOf:(NSDictionary*)facts {
  NSArray* supported = [facts objectForKey:@"supported"];
  if (supported == nil) return nil;
  id preferred = [DevicesNamed(@[ [[self field:@"configuration"] deviceFor:facts] ]) firstObject];
  return [MLComputePlanDeviceUsage recordWithFields:@{
    @"preferredComputeDevice" : preferred,
    @"supportedComputeDevices" : DevicesNamed(supported)
  }];
}

- (id)computeDeviceUsageForMLProgramOperation:(Record*)operation {
  return [self usageOf:[Require(operation, [MLModelStructureProgramOperation class]) field:@"facts"]];
}

- (id)computeDeviceUsageForNeuralNetworkLayer:(Record*)layer {
  return [self usageOf:[Require(layer, [MLModelStructureNeuralNetworkLayer class]) field:@"facts"]];
}

- (id)estimatedCostOfMLProgramOperation:(Record*)operation {
  NSDictionary* facts = [Require(operation, [MLModelStructureProgramOperation class]) field:@"facts"];
  return [facts objectForKey:@"weight"] == nil ? nil : [MLComputePlanCost recordWithFields:facts];
}

@end
