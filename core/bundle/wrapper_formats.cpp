#include "core/bundle/wrapper_formats.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <array>

#include "core/bundle/executorch.hpp"

namespace aneprof {

std::span<const WrapperFormat> wrapper_formats() {
  static constexpr std::array wrappers = {
      WrapperFormat{.extension = ".pte", .read = read_executorch_partitions}};
  return wrappers;
}

const WrapperFormat* wrapper_format_of(const std::string& file_name) {
  for (const WrapperFormat& format : wrapper_formats()) {
    if (boost::algorithm::iends_with(file_name, format.extension)) return &format;
  }
  return nullptr;
}

}  // namespace aneprof
