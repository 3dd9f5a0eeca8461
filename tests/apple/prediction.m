#import "prediction.h"

static const NSInteger rampLength = 100;
static const NSInteger mostJournaledValues = 4096;

static BOOL AllowsShape(NSDictionary* feature, NSArray* shape) {
  NSArray* ranges = [feature objectForKey:@"ranges"];
  if (ranges == nil) return [[feature objectForKey:@"shapes"] containsObject:shape];
  if ([ranges count] != [shape count]) return NO;
  for (NSUInteger axis = 0; axis < [shape count]; ++axis) {
    const NSInteger size = [[shape objectAtIndex:axis] integerValue];
    const NSInteger most = [[[ranges objectAtIndex:axis] lastObject] integerValue];
    if (size < [[[ranges objectAtIndex:axis] objectAtIndex:0] integerValue] || (most >= 0 && size > most))
      return NO;
  }
  return YES;
}

static BOOL Suits(NSDictionary* feature, MLFeatureValue* value) {
  if ([value type] != [[feature objectForKey:@"type"] integerValue]) return NO;
  const NSInteger format = [[feature objectForKey:@"format"] integerValue];
  id content = [value field:@"content"];
  if ([value type] == MLMultiArrayType)
    return [content dataType] == format && AllowsShape(feature, [content shape]);
  if ([value type] == MLImageType) {
    const PixelBuffer* image = content;
    return !image->isLocked && image->format == format &&
           AllowsShape(feature, @[ @(image->height), @(image->width) ]);
  }
  const Class element = NSClassFromString(format == MLStringType ? @"NSString" : @"NSNumber");
  if ([value type] == MLDictionaryType) return [[[content allKeys] lastObject] isKindOfClass:element];
  if ([value type] == MLSequenceType) return [[[content field:@"items"] lastObject] isKindOfClass:element];
  return YES;
}

NSError* CheckInputs(NSDictionary* signature, MLDictionaryFeatureProvider* inputs) {
  for (NSDictionary* feature in [signature objectForKey:@"inputs"]) {
    NSString* name = [feature objectForKey:@"name"];
    MLFeatureValue* value = [inputs featureValueForName:name];
    if (value == nil ? [[feature objectForKey:@"optional"] boolValue] : Suits(feature, value)) continue;
    return MakeError([NSString stringWithFormat:@"Feature %@ is %@.", name,
                                                value == nil ? @"required but not specified"
                                                             : @"of a type or shape that is not allowed"]);
  }
  for (NSDictionary* state in [signature objectForKey:@"states"]) {
    if ([inputs featureValueForName:[state objectForKey:@"name"]] != nil)
      return MakeError(@"A state is no input.");
  }
  return nil;
}

static id DescribeValue(MLFeatureValue* value) {
  id content = [value field:@"content"];
  NSMutableArray* values = [NSMutableArray array];
  if ([value type] == MLMultiArrayType) {
    for (NSInteger position = 0; position < MIN([(MLMultiArray*)content count], mostJournaledValues);
         ++position) {
      // As text, since JSON has no NaN.
      [values addObject:[NSString stringWithFormat:@"%.17g", [content numberAt:position]]];
    }
    return @{@"shape" : [content shape], @"values" : values};
  }
  if ([value type] == MLImageType) {
    PixelBuffer* image = content;
    const size_t used = [image usedBytesPerRow];
    for (size_t position = 0; position < MIN(used * image->height, (size_t)mostJournaledValues); ++position) {
      [values addObject:@((int)image->bytes[(position / used * image->bytesPerRow) + (position % used)])];
    }
    return @{@"shape" : @[ @(image->height), @(image->width) ], @"bytes" : values};
  }
  if ([value type] == MLDictionaryType) {
    for (id key in content) {
      [values addObject:@[ key, [content objectForKey:key] ]];
    }
    return values;
  }
  return [value type] == MLSequenceType ? [content field:@"items"] : content;
}

NSDictionary* DescribeInputs(NSDictionary* signature, MLDictionaryFeatureProvider* inputs) {
  NSMutableDictionary* described = [NSMutableDictionary dictionary];
  for (NSDictionary* feature in [signature objectForKey:@"inputs"]) {
    MLFeatureValue* value = [inputs featureValueForName:[feature objectForKey:@"name"]];
    if (value != nil) [described setObject:DescribeValue(value) forKey:[feature objectForKey:@"name"]];
  }
  return described;
}

static MLMultiArray* MakeArray(NSArray* shape, NSInteger dataType) {
  MLMultiArray* array = [[[MLMultiArray alloc] initWithShape:shape dataType:dataType error:NULL] autorelease];
  for (NSInteger position = [array count]; position-- > 0;) {
    [array setNumber:(double)(position % rampLength) at:position];
  }
  return array;
}

static PixelBuffer* MakeImage(NSArray* shape, NSInteger format) {
  PixelBuffer* image = nil;
  CVPixelBufferCreate(NULL, [[shape lastObject] integerValue], [[shape objectAtIndex:0] integerValue], format,
                      NULL, &image);
  const size_t used = [image usedBytesPerRow];
  for (size_t position = 0; position < used * image->height; ++position) {
    image->bytes[(position / used * image->bytesPerRow) + (position % used)] = position % rampLength;
  }
  return [image autorelease];
}

static NSArray* Labels(void) {
  return [Scenario(@"model") objectForKey:@"class_labels"];
}

static NSDictionary* MakeScores(void) {
  NSMutableDictionary* scores = [NSMutableDictionary dictionary];
  for (id label in Labels()) {
    [scores setObject:@([scores count]) forKey:label];
  }
  return scores;
}

static id MakeContent(NSDictionary* feature) {
  NSArray* shape = [[feature objectForKey:@"shapes"] firstObject];
  const NSInteger format = [[feature objectForKey:@"format"] integerValue];
  switch ([[feature objectForKey:@"type"] integerValue]) {
    case MLMultiArrayType: return MakeArray([shape count] > 0 ? shape : @[ @1 ], format);
    case MLImageType: return MakeImage(shape, format);
    case MLInt64Type: return @7;
    case MLDoubleType: return @0.5;
    case MLDictionaryType: return MakeScores();
    default: return Labels() != nil ? [Labels() lastObject] : @"not a number";
  }
}

MLDictionaryFeatureProvider* MakeOutputs(NSDictionary* signature) {
  NSMutableDictionary* values = [NSMutableDictionary dictionary];
  for (NSDictionary* feature in [signature objectForKey:@"outputs"]) {
    [values setObject:[MLFeatureValue valueOfType:[[feature objectForKey:@"type"] integerValue]
                                          holding:MakeContent(feature)]
               forKey:[feature objectForKey:@"name"]];
  }
  return [MLDictionaryFeatureProvider recordWithFields:values];
}
