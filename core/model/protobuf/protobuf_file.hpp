#pragma once

#include <filesystem>
#include <string_view>

namespace google::protobuf {
class MessageLite;
}

namespace aneprof {

// Throws Error(invalid_model), with a message that is worded to follow "… is damaged: ".
void parse_protobuf(std::string_view bytes, google::protobuf::MessageLite& message);

void write_protobuf_file(const std::filesystem::path& path, const google::protobuf::MessageLite& message);

}  // namespace aneprof
