// What a test has told the double to be, and what the double tells the test.
#import <Foundation/Foundation.h>

// Returns a field of the JSON file that ANEPROF_COREML_SCENARIO names. The tests' coreml_double.py writes it.
id Scenario(NSString* key);
// A folder under the scenario's `home`, made if need be.
NSString* HomeFolder(NSString* name);
// Appends a line to the journal there.
void Journal(NSString* event, NSDictionary* facts);
// Every Objective-C object that is alive, by class.
NSDictionary* LiveObjects(void);

// Acts out the scenario's faults for this step. Returns the error to give, if that is the fault.
NSError* Misbehave(NSString* step, NSString* units);

NSError* MakeError(NSString* description);
// Gives the error to a caller who asked for it, and returns nil.
id Fail(NSError** slot, NSError* error);
// Raises unless the object is of that class, which nil is not.
id Require(id object, Class expected);
// Runs the block on a thread of its own, as Core ML's queues do. `keep` lives until it has run.
void RunLater(NSArray* keep, void (^work)(void));

// An object that is only its fields.
@interface Record : NSObject {
 @protected
  NSDictionary* fields;
}
+ (id)recordWithFields:(NSDictionary*)given;
- (id)field:(NSString*)name;
@end

#define GETTER(name)             \
  -(id)name {                    \
    return [self field:@ #name]; \
  }
