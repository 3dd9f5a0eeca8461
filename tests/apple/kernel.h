#import "surface.h"

// A MIL program of one statement a line. It works out add, sub and mul in float16, and any other op as zeros.
@interface Kernel : Record
// Nil, and an error, unless each weight is a sound blob in that folder.
+ (Kernel*)kernelInFolder:(NSString*)folder error:(NSError**)error;
- (NSArray*)weightFiles;
// Surfaces bind in the alphabetical order of the names.
- (BOOL)runFrom:(NSArray*)inputs into:(NSArray*)outputs;
@end
