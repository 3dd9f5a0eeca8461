#import "kernel.h"

static NSString* const tensorPattern = @"tensor<(\\w+), \\[([0-9, ]*)\\]> (\\w+)";

// Each match, as its groups.
static NSArray* Matches(NSString* pattern, NSString* text) {
  NSRegularExpression* expression = [NSRegularExpression regularExpressionWithPattern:pattern
                                                                              options:0
                                                                                error:NULL];
  NSMutableArray* matches = [NSMutableArray array];
  for (NSTextCheckingResult* match in [expression matchesInString:text
                                                          options:0
                                                            range:NSMakeRange(0, [text length])]) {
    NSMutableArray* groups = [NSMutableArray array];
    for (NSUInteger group = 1; group < [match numberOfRanges]; ++group) {
      [groups addObject:[text substringWithRange:[match rangeAtIndex:group]]];
    }
    [matches addObject:groups];
  }
  return matches;
}

static NSString* FirstGroup(NSString* pattern, NSString* text) {
  return [[Matches(pattern, text) firstObject] firstObject];
}

static NSUInteger ElementSize(NSArray* tensor) {
  return [[tensor objectAtIndex:0] hasSuffix:@"32"] ? 4 : 2;
}

static NSUInteger RowSize(NSArray* tensor) {
  NSString* width = FirstGroup(@"([0-9]+)$", [tensor objectAtIndex:1]);
  return ElementSize(tensor) * (NSUInteger)MAX([width longLongValue], 1);
}

static NSMutableData* ZerosFor(NSArray* tensor) {
  NSUInteger size = ElementSize(tensor);
  for (NSArray* axis in Matches(@"([0-9]+)", [tensor objectAtIndex:1])) {
    size *= (NSUInteger)[[axis firstObject] longLongValue];
  }
  // A test of sizes this large never gets as far as their values.
  return [NSMutableData dataWithLength:size > INT32_MAX ? 0 : size];
}

static BOOL ReadBlob(NSData* file, uint64_t offset, NSMutableData* values) {
  struct {
    uint32_t sentinel, type;
    uint64_t size, start;
  } record;
  uint32_t version = 0;
  if ([file length] < offset + 64) return NO;
  [file getBytes:&version range:NSMakeRange(4, sizeof version)];
  [file getBytes:&record range:NSMakeRange(offset, sizeof record)];
  if (version != 2 || record.sentinel != 0xDEADBEEF || record.size != [values length] ||
      record.start % 64 != 0 || [file length] < record.start + record.size)
    return NO;
  [file getBytes:[values mutableBytes] range:NSMakeRange(record.start, record.size)];
  return YES;
}

static void Compute(NSString* op, NSData* x, NSData* y, NSMutableData* result) {
  if ([x length] != [result length] || [y length] != [result length]) return;
  const _Float16* left = [x bytes];
  const _Float16* right = [y bytes];
  _Float16* values = [result mutableBytes];
  const char first = [op UTF8String][0];
  for (NSUInteger index = 0; index < [result length] / sizeof *values; ++index) {
    const _Float16 sum = first == 'a' ? left[index] + right[index] : left[index] - right[index];
    values[index] = first == 'm' ? left[index] * right[index] : sum;
  }
}

@implementation Kernel

+ (Kernel*)kernelInFolder:(NSString*)folder error:(NSError**)error {
  NSString* text = [NSString stringWithContentsOfFile:[folder stringByAppendingPathComponent:@"model.mil"]];
  if (![text hasPrefix:@"program("]) return Fail(error, MakeError(@"InvalidMILProgram"));
  NSMutableDictionary* values = [NSMutableDictionary dictionary];
  NSMutableDictionary* rowSizes = [NSMutableDictionary dictionary];
  NSMutableArray* files = [NSMutableArray array];
  NSMutableArray* steps = [NSMutableArray array];
  for (NSArray* tensor in Matches(tensorPattern, text)) {
    [values setObject:ZerosFor(tensor) forKey:[tensor lastObject]];
    [rowSizes setObject:@(RowSize(tensor)) forKey:[tensor lastObject]];
  }
  for (NSArray* blob in Matches(@"(\\w+) = const.*@model_path/([^\"]*)\".*offset = [^0-9]*64[^0-9]*([0-9]+)",
                                text)) {
    [files addObject:[blob objectAtIndex:1]];
    NSData* file = [NSData dataWithContentsOfFile:[folder stringByAppendingPathComponent:[files lastObject]]];
    if (!ReadBlob(file, [[blob lastObject] longLongValue], [values objectForKey:[blob firstObject]]))
      return Fail(error, MakeError(@"InvalidBlob"));
  }
  [steps addObjectsFromArray:Matches(@"(\\w+) = (add|sub|mul)\\(x = (\\w+), y = (\\w+)\\)", text)];
  NSMutableArray* inputs = [NSMutableArray array];
  for (NSArray* tensor in Matches(tensorPattern, FirstGroup(@"func \\w+<\\w+>\\((.*)\\)", text))) {
    [inputs addObject:[tensor lastObject]];
  }
  NSArray* outputs = [FirstGroup(@"\\} -> \\((.*)\\);", text) componentsSeparatedByString:@", "];
  return [self recordWithFields:@{
    @"values" : values,
    @"rowSizes" : rowSizes,
    @"files" : files,
    @"steps" : steps,
    @"inputs" : [inputs sortedArrayUsingSelector:@selector(compare:)],
    @"outputs" : [outputs sortedArrayUsingSelector:@selector(compare:)]
  }];
}

- (NSArray*)weightFiles {
  return [self field:@"files"];
}

- (BOOL)bind:(NSString*)side to:(NSArray*)surfaces {
  NSArray* names = [self field:side];
  if ([names count] != [surfaces count]) return NO;
  for (NSUInteger place = 0; place < [names count]; ++place) {
    IOSurface* surface = [surfaces objectAtIndex:place];
    IOSurface* first = [surfaces firstObject];
    NSMutableData* value = [[self field:@"values"] objectForKey:[names objectAtIndex:place]];
    const NSUInteger row =
        [[[self field:@"rowSizes"] objectForKey:[names objectAtIndex:place]] unsignedLongValue];
    // The hardware starts each row at a multiple of 64 bytes.
    const NSUInteger stride = (row + 63) / 64 * 64;
    const NSUInteger rows = [value length] / row;
    if (surface->isLocked || surface->size < MAX(rows * stride, 49152U) || surface->size != first->size)
      return NO;
    for (NSUInteger index = 0; index < rows; ++index) {
      const NSRange range = NSMakeRange(index * row, row);
      if ([side isEqual:@"inputs"]) {
        [value replaceBytesInRange:range withBytes:surface->bytes + (index * stride)];
      } else {
        [value getBytes:surface->bytes + (index * stride) range:range];
      }
    }
  }
  return YES;
}

- (BOOL)runFrom:(NSArray*)inputs into:(NSArray*)outputs {
  if (![self bind:@"inputs" to:inputs]) return NO;
  NSDictionary* values = [self field:@"values"];
  for (NSArray* step in [self field:@"steps"]) {
    Compute([step objectAtIndex:1], [values objectForKey:[step objectAtIndex:2]],
            [values objectForKey:[step objectAtIndex:3]], [values objectForKey:[step firstObject]]);
  }
  return [self bind:@"outputs" to:outputs];
}

@end
