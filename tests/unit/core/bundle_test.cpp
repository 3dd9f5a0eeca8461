#include "core/bundle/bundle.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

namespace aneprof {
namespace {

std::string names_found(const std::string& root, const std::vector<std::string>& paths) {
  std::string text;
  for (const Bundle& bundle : find_bundles(root, paths)) {
    text += fmt::format("{} ({} of {}) ", bundle.name, name_of(bundle.format), bundle.files.size());
  }
  return text;
}

TEST_CASE("the model file inside a package is not a second model") {
  CHECK(names_found("models", {"a.mlpackage/Manifest.json", "a.mlpackage/Data/model.mlmodel", "b.ONNX",
                               "README.md"}) == "a (mlpackage of 2) b (onnx of 1) ");
}

TEST_CASE("a package is known by its files when its folder has lost the extension") {
  CHECK(names_found("download", {"Manifest.json", "Data/model.mlmodel"}) == "download (mlpackage of 2) ");
}

TEST_CASE("a compiled twin, hidden folders and Finder's litter are passed over") {
  CHECK(names_found("models", {"a.mlpackage/Manifest.json", "a.mlpackage/.DS_Store",
                               "a.mlmodelc/coremldata.bin", "__MACOSX/b.onnx", "._c.onnx", ".venv/d.onnx"}) ==
        "a (mlpackage of 1) ");
}

TEST_CASE("two models of one name are told apart by their paths") {
  CHECK(names_found("models", {"fp16/a.onnx", "int8/a.onnx"}) ==
        "fp16/a.onnx (onnx of 1) int8/a.onnx (onnx of 1) ");
}

TEST_CASE("a folder with no model is an error") {
  CHECK_THROWS_AS(find_bundles("notes", {"README.md"}), Error);
}

}  // namespace
}  // namespace aneprof
