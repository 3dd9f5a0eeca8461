#import "feature_values.h"

// A `signature` is one function's `inputs`, `outputs` and `states`, from the scenario's model.

// Nil if the inputs suit the model.
NSError* CheckInputs(NSDictionary* signature, MLDictionaryFeatureProvider* inputs);
// As JSON, for the journal.
NSDictionary* DescribeInputs(NSDictionary* signature, MLDictionaryFeatureProvider* inputs);
// Nothing is computed. An array's elements, and an image's bytes, count up from 0 and start again at 100.
MLDictionaryFeatureProvider* MakeOutputs(NSDictionary* signature);
