#include "core/json/json_text.hpp"
#include "core/model/describe.hpp"
#include "core/system/files.hpp"
#include "tests/fuzz/fuzzer.hpp"

void aneprof::try_input(std::string_view bytes) {
  static const TemporaryDirectory folder(std::filesystem::temp_directory_path());
  write_file(folder.path() / "model.mil", bytes);
  to_json_text(describe_model(folder.path() / "model.mil", ModelFormat::mil));
}
