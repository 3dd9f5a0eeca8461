#pragma once

#include <filesystem>
#include <string_view>

namespace google::protobuf {
class MessageLite;
}

namespace aneprof {

// False if the file is not such a message. Throws for a Git LFS pointer, which it calls `label`.
bool parse_protobuf_file(const std::filesystem::path& path, std::string_view label,
                         google::protobuf::MessageLite& message);

void write_protobuf_file(const std::filesystem::path& path, const google::protobuf::MessageLite& message);

}  // namespace aneprof
