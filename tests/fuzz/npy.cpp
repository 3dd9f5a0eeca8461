#include "core/model/graph/npy.hpp"

#include <cstdlib>

#include "tests/fuzz/fuzzer.hpp"

void aneprof::try_input(std::string_view bytes) {
  const Tensor tensor = parse_npy(bytes);
  tensor.converted_to(DataType::int32);
  const Tensor again = parse_npy(to_npy(tensor));
  if (again.shape() != tensor.shape() || again.bytes() != tensor.bytes()) std::abort();
}
