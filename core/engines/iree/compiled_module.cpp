#include "core/engines/iree/compiled_module.hpp"

#include "core/engines/iree/mlir_outline.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof::iree {
namespace {

namespace fs = std::filesystem;

constexpr const char* imported_name = "imported.mlir";
constexpr const char* own_mlir_name = "model/model.mlir";

// Copies the model's folder, because an importer refuses a weight file that is a link.
std::string copy_in(const fs::path& model, ModelFormat format, const Workshop& workshop) {
  const std::string name = "model/model." + name_of(format);
  fs::remove_all(workshop.path_of("model"));
  copy_tree(model.parent_path(), workshop.path_of("model"));
  fs::rename(workshop.path_of("model") / model.filename(), workshop.path_of(name));
  return name;
}

Imported import_mlir(const std::string& file, Workshop& workshop) {
  const fs::path path = workshop.path_of(file);
  if (const MappedFile mapped(path); without_byte_order_mark(mapped.bytes()).size() < mapped.bytes().size()) {
    fs::remove(path);
    write_file(path, without_byte_order_mark(mapped.bytes()));
  }
  if (!outline_of(MappedFile(path).bytes()).functions.empty()) return {.file = file};
  // The file is bytecode or in MLIR's generic form, so convert it to ordinary text.
  return {
      .file = imported_name,
      .milliseconds = workshop.run("import", printer, {file, "-o", imported_name}, ErrorCode::compile_failed)
                          .milliseconds};
}

// Imports through bytecode, because TOSA's text form changes between versions and its bytecode does not.
double import_tflite(const std::string& file, Workshop& workshop) {
  const std::string bytecode = "imported.mlirbc";
  return workshop
             .run("import", tflite_importer, {file, "--bytecode", "-o", bytecode}, ErrorCode::compile_failed)
             .milliseconds +
         workshop.run("print", printer, {bytecode, "-o", imported_name}, ErrorCode::compile_failed)
             .milliseconds;
}

// Fixes the input shapes, as LiteRT does. IREE cannot compile a quantised softmax with a dynamic batch.
void fix_shapes(const LaunchRequest& request, const fs::path& file) {
  const std::string text = read_file(file);
  const MlirOutline outline = outline_of(text);
  if (const MlirFunction* function = outline.find(request.job.function))
    write_file(file, with_fixed_shapes(text, *function, request.input_shapes));
}

}  // namespace

Imported import_model(const fs::path& model, ModelFormat format, Workshop& workshop) {
  const std::string file = copy_in(model, format, workshop);
  if (format == ModelFormat::mlir) return import_mlir(file, workshop);
  if (format == ModelFormat::tflite)
    return {.file = imported_name, .milliseconds = import_tflite(file, workshop)};
  return {.file = imported_name,
          .milliseconds =
              workshop.run("import", onnx_importer, {file, "-o", imported_name}, ErrorCode::compile_failed)
                  .milliseconds};
}

Breakdown compile_module(const LaunchRequest& request, Workshop& workshop) {
  const Imported imported = import_model(request.model_path, request.model.format, workshop);
  if (outline_of(MappedFile(workshop.path_of(imported.file)).bytes()).functions.empty())
    throw Error(ErrorCode::invalid_model, "The module has no public function to run.");
  if (request.model.format == ModelFormat::tflite) fix_shapes(request, workshop.path_of(imported.file));
  if (imported.milliseconds) workshop.offer(imported.file);
  const ToolRun compiling = workshop.run(
      "compile", compiler,
      {imported.file, "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu",
       "--iree-llvmcpu-target-cpu=" + request.job.engine_options.target_cpu.value_or(default_target_cpu),
       "-o", module_name},
      ErrorCode::compile_failed);
  return {.import_ms = imported.milliseconds,
          .compile_ms = compiling.milliseconds,
          .module_size_bytes = fs::file_size(workshop.path_of(module_name))};
}

fs::path source_of_module(const Workshop& workshop) {
  return workshop.path_of(fs::exists(workshop.path_of(imported_name)) ? imported_name : own_mlir_name);
}

}  // namespace aneprof::iree
