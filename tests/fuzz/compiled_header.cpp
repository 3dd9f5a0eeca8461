#include "core/model/coreml/compiled_header.hpp"

#include "core/json/json_text.hpp"
#include "tests/fuzz/fuzzer.hpp"

void aneprof::try_input(std::string_view bytes) {
  CoreMlModel model;
  if (apply_compiled_header(bytes, model)) to_json_text(model.description);
}
