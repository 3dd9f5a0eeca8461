#include "core/engines/objc/foundation.hpp"

#include "core/values/error.hpp"

namespace aneprof::objc {

Object make_string(const std::string& text) {
  Object string = text.find('\0') == std::string::npos ? send(sel::string_with_utf8, text.c_str()) : Object();
  if (string == nullptr)
    throw Error(ErrorCode::invalid_input, "{:?} is not text that Foundation takes.", text);
  return string;
}

Object make_file_url(const std::filesystem::path& path) {
  return send(sel::file_url, make_string(path));
}

Object make_array(const std::vector<Object>& elements) {
  Object array = send(sel::empty_array);
  for (const Object& element : elements) {
    send(array, sel::add_object, element);
  }
  return array;
}

Object make_integer_array(const std::vector<std::int64_t>& integers) {
  Object array = send(sel::empty_array);
  for (const std::int64_t integer : integers) {
    send(array, sel::add_object, send(sel::number_with_integer, integer));
  }
  return array;
}

std::string to_text(Id string) {
  const char* text = send(string, sel::utf8_string);
  return text == nullptr ? "" : text;
}

std::filesystem::path to_path(Id url) {
  return to_text(send(url, sel::url_path));
}

std::vector<Object> to_vector(Id array) {
  std::vector<Object> elements(send(array, sel::count));
  for (std::size_t index = 0; index < elements.size(); ++index) {
    elements[index] = send(array, sel::object_at_index, index);
  }
  return elements;
}

std::vector<std::int64_t> to_integers(Id array) {
  std::vector<std::int64_t> integers;
  for (const Object& number : to_vector(array)) {
    integers.push_back(send(number, sel::integer_value));
  }
  return integers;
}

std::string error_text(Id error) {
  if (error == nullptr) return "It gave no reason.";
  constexpr int deepest = 5;
  const Object underlying_key = make_string("NSUnderlyingError");
  std::string text;
  Object current = Object::retain(error);
  for (int depth = 0; depth < deepest && is_a(current, "NSError"); ++depth) {
    text += (depth == 0 ? "" : " Beneath that: ") + to_text(send(current, sel::error_description));
    current = send(send(current, sel::error_user_info), sel::object_for_key, underlying_key);
  }
  return text;
}

}  // namespace aneprof::objc
