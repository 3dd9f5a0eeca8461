#import "configuration.h"

BOOL IsCompiledModel(NSURL* url);
// What every load does, a plan's too: it checks the function, and fills the cache. Nil if it succeeds.
NSError* Specialize(NSString* step, NSURL* url, MLModelConfiguration* configuration);
// The MLE5Engine of a model that was loaded with this configuration. Nil for all but an ML Program.
id EngineFor(MLModelConfiguration* configuration);
