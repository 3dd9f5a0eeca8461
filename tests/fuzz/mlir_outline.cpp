#include "core/engines/iree/mlir_outline.hpp"

#include "tests/fuzz/fuzzer.hpp"

void aneprof::try_input(std::string_view bytes) {
  for (const iree::MlirFunction& function : iree::outline_of(bytes).functions) {
    std::map<std::string, Shape> shapes;
    for (const iree::MlirValue& input : function.inputs) {
      shapes[input.name] = Shape(input.shape.value_or(Shape()).size(), 2);
    }
    iree::with_fixed_shapes(bytes, function, shapes);
  }
}
