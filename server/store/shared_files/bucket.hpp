#pragma once

#include <string>

#include "server/store/shared_files/chunk_store.hpp"

namespace aneprof {

struct BucketAddress {
  // The URL includes the bucket's name, and perhaps a folder. It is empty if there is no bucket.
  std::string url;
  std::string region;
  std::string access_key;
  std::string secret_key;
  std::string session_token;
};

// Stores each chunk as an object in an S3-compatible bucket.
class Bucket final : public ChunkStore {
 public:
  // Throws unless a trial object can be written, read and deleted.
  explicit Bucket(BucketAddress address);

  std::string place() const override { return "s3"; }
  void put(const std::string& file, std::int64_t number, std::string bytes) const override;
  std::string get(const std::string& file, std::int64_t number) const override;
  void remove(const std::string& file, std::int64_t count) const override;

 private:
  // Returns the answer's body, which is empty for an object that is not there.
  std::string request(const char* method, const std::string& file, std::int64_t number,
                      const std::string& body = "") const;

  BucketAddress address_;
};

}  // namespace aneprof
