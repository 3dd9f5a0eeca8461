#include "core/schema/strict_json.hpp"

#include <set>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

// The library's own callback parser would do, but takes quadratic time on a long array of objects.
class Checker : public nlohmann::json_sax<Json> {
 public:
  explicit Checker(int max_depth) : max_depth_(max_depth) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    if (keys_by_level_.back().insert(name).second) return true;
    throw Error(ErrorCode::invalid_json, "The key {:?} appears twice in one object. Keep one.", name);
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // The text opens with the library's own code, in brackets, and can end with any amount of the input.
    constexpr std::size_t longest = 300;
    const std::string_view text = error.what();
    throw Error(ErrorCode::invalid_json, "This is not valid JSON: {}.",
                text.substr(text.find("] ") + 2, longest));
  }

 private:
  bool enter() {
    keys_by_level_.emplace_back();
    if (std::ssize(keys_by_level_) <= max_depth_) return true;
    throw Error(ErrorCode::invalid_json,
                "The JSON is nested deeper than the limit of {} levels (--max-json-depth).", max_depth_);
  }

  bool leave() {
    keys_by_level_.pop_back();
    return true;
  }

  int max_depth_;
  std::vector<std::set<std::string>> keys_by_level_;
};

}  // namespace

void check_strictly(std::string_view text, int max_depth) {
  if (text.empty()) throw Error(ErrorCode::invalid_json, "The body is empty: expected a JSON object.");
  // The library takes a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos) {
    throw Error(
        ErrorCode::invalid_json,
        "The body is not valid JSON: it holds NUL bytes, as a binary file does. Expected UTF-8 text.");
  }
  Checker checker(max_depth);
  Json::sax_parse(text, &checker);
}

Json parse_strictly(std::string_view text, int max_depth) {
  check_strictly(text, max_depth);
  return Json::parse(text);
}

}  // namespace aneprof
