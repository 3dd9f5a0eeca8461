#include "core/model/protobuf_file.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <limits>

#include "core/model/package.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

// A level of blocks takes two or three of messages, and 64 levels are allowed.
constexpr int max_message_depth = 256;

}  // namespace

bool parse_protobuf_file(const std::filesystem::path& path, std::string_view label,
                         google::protobuf::MessageLite& message) {
  const MappedFile file(path);
  const std::string_view bytes = file.bytes();
  refuse_lfs_pointer(bytes, label);
  if (bytes.empty() || bytes.size() > std::numeric_limits<int>::max()) return false;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(max_message_depth);
  return message.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
}

void write_protobuf_file(const std::filesystem::path& path, const google::protobuf::MessageLite& message) {
  write_file(path, message.SerializeAsString());
}

}  // namespace aneprof
