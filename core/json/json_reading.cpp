#include "core/json/json_reading.hpp"

#include "core/json/json_pieces.hpp"

namespace aneprof::json_mapping {
namespace {

constexpr std::size_t long_text_bytes = std::size_t{256} * 1024;
// Our documents nest less deeply, and each level reads the text once more.
constexpr int deepest_split = 8;

Read parse_valid(std::string_view text, int depth) {
  if (text.size() < long_text_bytes || depth == deepest_split) return Read::parse(text);
  if (opening_of(text) == '[') return Read::binary({text.begin(), text.end()}, depth);
  if (opening_of(text) != '{') return Read::parse(text);
  Read object = Read::object();
  for_each_member(text, [&](const std::string& key, std::string_view value) {
    object[key] = parse_valid(value, depth + 1);
  });
  return object;
}

}  // namespace

Read parse_lazily(std::string_view text) {
  return text.size() >= long_text_bytes && Read::accept(text) ? parse_valid(text, 0) : Read::parse(text);
}

void for_each_of(const Read& array, const std::function<void(const Read&)>& visit) {
  if (!array.is_binary()) {
    std::ranges::for_each(array.get_ref<const Read::array_t&>(), visit);
    return;
  }
  const Read::binary_t& text = array.get_binary();
  for_each_element({reinterpret_cast<const char*>(text.data()), text.size()}, [&](std::string_view element) {
    visit(parse_valid(element, static_cast<int>(text.subtype()) + 1));
  });
}

}  // namespace aneprof::json_mapping
