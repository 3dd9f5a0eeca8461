// The private chain from a model to its analytics.
#import "model.h"

// A recording is NSLog's output: for each op, a time, a key, a comma, and a dictionary as a property list.
static NSDictionary* Replay(NSString* file) {
  NSMutableDictionary* rows = [NSMutableDictionary dictionary];
  NSString* log = [NSString stringWithContentsOfFile:file encoding:NSUTF8StringEncoding error:NULL];
  for (NSString* entry in [log componentsSeparatedByString:@"] at "]) {
    const NSUInteger start = [entry rangeOfString:@", {\n"].location;
    const NSUInteger end = [entry rangeOfString:@"\n}"].location;
    if (start == NSNotFound || end == NSNotFound) continue;
    [rows setObject:[[entry substringWithRange:NSMakeRange(start + 2, end - start)] propertyList]
             forKey:[@"at " stringByAppendingString:[entry substringToIndex:start]]];
  }
  return rows;
}

static NSDictionary* MakeRow(NSDictionary* operation, NSUInteger index, MLModelConfiguration* configuration) {
  NSDictionary* backends = @{@"cpu" : @"bnns", @"gpu" : @"mps_graph", @"ane" : @"ane"};
  NSMutableDictionary* support = [NSMutableDictionary dictionary];
  NSMutableDictionary* times = [NSMutableDictionary dictionary];
  for (NSString* device in [operation objectForKey:@"supported"]) {
    [support setObject:@1 forKey:[backends objectForKey:device]];
    [times setObject:[operation objectForKey:@"weight"] forKey:[backends objectForKey:device]];
  }
  NSString* type = [operation objectForKey:@"type"];
  NSString* output = [[operation objectForKey:@"outputs"] firstObject];
  NSString* refusal = [operation objectForKey:@"refusal"];
  return @{
    @"OpType" : type,
    @"DebugName" : [NSString stringWithFormat:@"%@:%lu:12", type, (unsigned long)index],
    @"OpIndex" : @(index),
    @"OpPath" : output == nil ? @[] : @[ @{@"Type" : @"Program"}, @{@"Type" : @"Function", @"Name" : [configuration function]}, @{@"Type" : @"Block"}, @{@"Type" : @"Operation", @"Output" : output} ],
    @"SelectedBackend" : [NSString stringWithFormat:@"\"%@\"", [backends objectForKey:[configuration deviceFor:operation]]],
    @"BackendSupport" : support,
    @"EstimatedRunTime" : times,
    @"ValidationMessages" : refusal == nil ? @{} : @{@"ane" : refusal}
  };
}

static void AddRows(NSMutableDictionary* rows, NSArray* block, MLModelConfiguration* configuration) {
  for (NSDictionary* operation in block) {
    if ([operation objectForKey:@"supported"] == nil) continue;
    const NSUInteger index = [rows count];
    [rows setObject:MakeRow(operation, index, configuration)
             forKey:[NSString stringWithFormat:@"at %@/analytics.mil:%lu:12", Scenario(@"home"),
                                               (unsigned long)index]];
    for (NSArray* nested in [operation objectForKey:@"blocks"]) {
      AddRows(rows, nested, configuration);
    }
  }
}

static NSDictionary* Program(void) {
  return [[Scenario(@"model") objectForKey:@"structure"] objectForKey:@"program"];
}

@interface MLE5ProgramLibrary : Record
@end

@implementation MLE5ProgramLibrary

LACKS_MISSING_SELECTORS

- (NSDictionary*)segmentationAnalyticsAndReturnError:(NSError**)error {
  RAISE_IF_MISSING;
  MLModelConfiguration* configuration = [self field:@"configuration"];
  if (![[[configuration settings] objectForKey:@"profiling"] isEqual:@1])
    return Fail(error, MakeError(@"The model was loaded without profiling."));
  NSError* refusal = Misbehave(@"analytics", [configuration units]);
  if (refusal != nil) return Fail(error, refusal);
  if (Scenario(@"recording") != nil) return Replay(Scenario(@"recording"));
  NSMutableDictionary* rows = [NSMutableDictionary dictionary];
  AddRows(rows, [Program() objectForKey:[configuration function]], configuration);
  return rows;
}

@end

@interface MLE5Engine : Record
@end

@implementation MLE5Engine

LACKS_MISSING_SELECTORS

- (id)programLibrary {
  RAISE_IF_MISSING;
  return [MLE5ProgramLibrary recordWithFields:fields];
}

@end

id EngineFor(MLModelConfiguration* configuration) {
  return Program() == nil ? nil : [MLE5Engine recordWithFields:@{@"configuration" : configuration}];
}
