#import "feature_values.h"

static BOOL AreAll(NSArray* objects, Class expected) {
  for (id object in objects) {
    if (![object isKindOfClass:expected]) return NO;
  }
  return YES;
}

@implementation MLSequence

+ (id)sequenceOf:(NSArray*)items each:(Class)expected {
  for (id item in Require(items, [NSArray class])) {
    Require(item, expected);
  }
  return [self recordWithFields:@{@"items" : [NSArray arrayWithArray:items]}];
}

+ (id)sequenceWithStringArray:(NSArray*)strings {
  return [self sequenceOf:strings each:[NSString class]];
}

+ (id)sequenceWithInt64Array:(NSArray*)numbers {
  return [self sequenceOf:numbers each:[NSNumber class]];
}

@end

@implementation MLFeatureValue

+ (id)valueOfType:(NSInteger)type holding:(id)content {
  return [self recordWithFields:@{@"type" : @(type), @"content" : content}];
}

+ (id)featureValueWithInt64:(int64_t)number {
  return [self valueOfType:MLInt64Type holding:@(number)];
}

+ (id)featureValueWithDouble:(double)number {
  return [self valueOfType:MLDoubleType holding:@(number)];
}

+ (id)featureValueWithString:(NSString*)string {
  return [self valueOfType:MLStringType holding:Require(string, [NSString class])];
}

+ (id)featureValueWithPixelBuffer:(PixelBuffer*)buffer {
  return [self valueOfType:MLImageType holding:Require(buffer, [PixelBuffer class])];
}

+ (id)featureValueWithMultiArray:(MLMultiArray*)array {
  return [self valueOfType:MLMultiArrayType holding:Require(array, [MLMultiArray class])];
}

+ (id)featureValueWithSequence:(MLSequence*)sequence {
  return [self valueOfType:MLSequenceType holding:Require(sequence, [MLSequence class])];
}

+ (id)featureValueWithDictionary:(NSDictionary*)dictionary error:(NSError**)error {
  NSArray* keys = [Require(dictionary, [NSDictionary class]) allKeys];
  if (!AreAll([dictionary allValues], [NSNumber class]) ||
      !(AreAll(keys, [NSString class]) || AreAll(keys, [NSNumber class]))) {
    return Fail(error, MakeError(@"The keys must be strings or integers, and the values numbers."));
  }
  return [self valueOfType:MLDictionaryType holding:[NSDictionary dictionaryWithDictionary:dictionary]];
}

- (NSInteger)type {
  return [[self field:@"type"] integerValue];
}

- (BOOL)isUndefined {
  return NO;
}

- (id)contentIf:(NSInteger)type {
  return [self type] == type ? [self field:@"content"] : nil;
}

- (int64_t)int64Value {
  return [[self contentIf:MLInt64Type] longLongValue];
}

- (double)doubleValue {
  return [self type] == MLDoubleType ? [[self field:@"content"] doubleValue] : 0;
}

- (NSString*)stringValue {
  return [self contentIf:MLStringType];
}

- (NSDictionary*)dictionaryValue {
  return [self contentIf:MLDictionaryType];
}

- (MLMultiArray*)multiArrayValue {
  return [self contentIf:MLMultiArrayType];
}

- (PixelBuffer*)imageBufferValue {
  return [self contentIf:MLImageType];
}

@end

@implementation MLDictionaryFeatureProvider

- (id)initWithDictionary:(NSDictionary*)dictionary error:(NSError**)error {
  self = [super init];
  fields = [Require(dictionary, [NSDictionary class]) copy];
  if (AreAll([fields allKeys], [NSString class]) && AreAll([fields allValues], [MLFeatureValue class]))
    return self;
  [self release];
  return Fail(error, MakeError(@"An object cannot be made a feature value."));
}

- (MLFeatureValue*)featureValueForName:(NSString*)name {
  return [self field:Require(name, [NSString class])];
}

@end
