#include "core/model/protobuf/protobuf_file.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <limits>

#include "core/model/graph/graph.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

// Each level of nested blocks takes two or three levels of protobuf messages.
constexpr int max_message_depth = 4 * max_nesting;

}  // namespace

void parse_protobuf(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (bytes.size() > std::numeric_limits<int>::max())
    throw Error(ErrorCode::invalid_model, "it is over protobuf's limit of 2 GiB");
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(max_message_depth);
  if (message.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage()) return;
  throw Error(ErrorCode::invalid_model, "its protobuf is garbled, or nested more than {} levels deep",
              max_nesting);
}

void write_protobuf_file(const std::filesystem::path& path, const google::protobuf::MessageLite& message) {
  write_file(path, message.SerializeAsString());
}

}  // namespace aneprof
