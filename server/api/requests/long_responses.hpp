#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/json/json_text.hpp"
#include "core/system/spool.hpp"
#include "server/http/message.hpp"

namespace aneprof {

Response spooled_response(Status status, const std::string& content_type, Spool body);

// Moves a long body to disk, where a client that reads slowly costs no memory.
Reply with_spooled_body(Reply reply, const std::filesystem::path& scratch);

// Writes a JSON document whose first member is a list, one item at a time.
class ListBody {
 public:
  ListBody(const std::filesystem::path& scratch, std::string_view member);

  void add(std::string_view item_json);
  std::int64_t size_bytes() const { return spool_.size_bytes(); }

  // `rest` supplies the document's other members. Its own list must be empty.
  template <class Document>
  Response finish(Status status, const Document& rest) && {
    spool_.append(to_json_text(rest).substr(opening_bytes_) + '\n');
    return spooled_response(status, "application/json", std::move(spool_));
  }

 private:
  Spool spool_;
  std::int64_t opening_bytes_ = 0;
};

}  // namespace aneprof
