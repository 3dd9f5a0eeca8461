#include "core/model/coreml/mil_text_reader.hpp"

#include <algorithm>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/coreml/coreml_features.hpp"
#include "core/model/coreml/coreml_types.hpp"
#include "core/model/coreml/mil_text_interface.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

class ProgramParser {
 public:
  ProgramParser(std::string_view text, const std::string& label) : scanner_(text, label) {}

  CoreMlModel read() && {
    CoreMlModel model{.description = {.type = "ml_program"}, .program = Program()};
    scanner_.expect_word("program");
    scanner_.sequence('(', ')', [&] { scanner_.word(); });
    apply_build_info(read_literal_attributes()["buildInfo"], model.description.metadata);
    scanner_.expect('{');
    std::vector<Signature> signatures;
    do {
      signatures.push_back(read_function(*model.program));
    } while (!scanner_.accept('}'));
    if (!scanner_.is_at_end()) scanner_.refuse_expecting("the end of the file");

    ModelDescription& description = model.description;
    // The text does not say which function is the default.
    description.default_function =
        model.program->functions.contains("main") ? "main" : signatures.front().name;
    description.specification_version =
        specification_version_of(function_of(model, std::nullopt).ios_version);
    description.functions = signatures;
    adopt_default_function(description);
    if (signatures.size() == 1 && description.default_function == "main") {
      description.functions.reset();
      description.default_function.reset();
    }
    return model;
  }

 private:
  Signature read_function(Program& program) {
    scanner_.expect_word("func");
    const std::size_t start = scanner_.position();
    const std::string name(scanner_.word());
    if (program.functions.contains(name))
      scanner_.refuse_at(start, fmt::format("there is already a function called {:?}", name));
    Function& function = program.functions[name];
    scanner_.sequence('<', '>', [&] { function.ios_version = ios_version_of(scanner_.word()); });
    function.body.inputs = read_parameters();
    const Literal flexibility = read_literal_attributes()["FlexibleShapeInformation"];
    read_body(function.body, 1);
    scanner_.expect(';');
    return signature_of_text(name, function, flexibility);
  }

  std::map<std::string, Literal> read_literal_attributes() {
    std::map<std::string, Literal> attributes;
    read_attributes([&](const std::string& name) { attributes[name] = read_text_literal(scanner_); });
    return attributes;
  }

  void read_attributes(const std::function<void(const std::string& name)>& read_value) {
    if (scanner_.peek() == '[') read_named('[', ']', read_value);
  }

  void read_named(char open, char close, const std::function<void(const std::string& name)>& read_value) {
    scanner_.sequence(open, close, [&] {
      const std::string name(scanner_.word());
      scanner_.expect('=');
      read_value(name);
    });
  }

  Variable read_variable() {
    ValueType type = read_text_type(scanner_);
    return {.name = std::string(scanner_.word()), .type = std::move(type)};
  }

  std::vector<Variable> read_parameters() {
    std::vector<Variable> parameters;
    scanner_.sequence('(', ')', [&] { parameters.push_back(read_variable()); });
    return parameters;
  }

  void read_body(Block& block, int depth) {
    if (depth > max_nesting)
      scanner_.refuse_at(scanner_.position(),
                         fmt::format("blocks are nested more than {} levels deep", max_nesting));
    scanner_.expect('{');
    while (!scanner_.accept('}')) {
      block.operations.push_back(read_statement(depth));
    }
    scanner_.expect_word("->");
    scanner_.sequence('(', ')', [&] { block.outputs.emplace_back(scanner_.word()); });
  }

  Operation read_statement(int depth) {
    Operation operation;
    if (scanner_.peek_past_word() != '(') {
      do {
        operation.outputs.push_back(read_variable());
      } while (scanner_.accept(','));
      scanner_.expect('=');
    }
    operation.type = scanner_.word();
    read_named('(', ')', [&](const std::string& parameter) { read_arguments(operation.inputs[parameter]); });
    std::erase_if(operation.inputs, [](const auto& input) { return input.second.empty(); });
    read_attributes([&](const std::string& name) {
      Constant value = read_text_constant(scanner_);
      if (name != "name") operation.attributes.emplace(name, std::move(value));
    });
    while (is_at_block()) {
      Block& block = operation.blocks.emplace_back();
      if (scanner_.peek() == '(') block.inputs = read_parameters();
      read_body(block, depth + 1);
      scanner_.accept(',');
    }
    scanner_.expect(';');
    return operation;
  }

  bool is_at_block() { return scanner_.peek() == '(' || scanner_.peek() == '{'; }

  void read_arguments(std::vector<Argument>& arguments) {
    if (scanner_.peek() == '(') {
      scanner_.sequence('(', ')', [&] { read_arguments(arguments); });
    } else if (const char next = scanner_.peek_past_word(); next == '<' || next == '(') {
      arguments.emplace_back(read_text_constant(scanner_));
    } else {
      arguments.emplace_back(std::string(scanner_.word()));
    }
  }

  MilScanner scanner_;
};

}  // namespace

CoreMlModel read_mil_text(const std::filesystem::path& file, const std::string& label) {
  const MappedFile mapped(file);
  refuse_lfs_pointer(mapped.bytes(), label);
  CoreMlModel model = ProgramParser(mapped.bytes(), label).read();
  model.directory = file.parent_path();
  model.text_file = file;
  return model;
}

}  // namespace aneprof
