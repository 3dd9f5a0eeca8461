#include "core/engines/objc/block.hpp"

namespace aneprof::objc {

BlockLiteral make_block(Implementation invoke, const BlockDescriptor& descriptor, void* owner) {
  constexpr int has_signature = 1 << 30;
  static void* const stack_block_class = find_symbol("Foundation", "_NSConcreteStackBlock");
  return {.isa = stack_block_class,
          .flags = has_signature,
          .invoke = invoke,
          .descriptor = &descriptor,
          .owner = owner};
}

}  // namespace aneprof::objc
