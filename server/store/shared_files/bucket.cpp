#include "server/store/shared_files/bucket.hpp"

#include <curl/curl.h>

#include <cstring>
#include <memory>

#include "core/system/packaged_file.hpp"
#include "core/system/sha256.hpp"
#include "core/system/shared_library.hpp"
#include "core/system/uuid.hpp"
#include "core/values/error.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

constexpr long bucket_connect_timeout_s = 5;
constexpr long longest_bucket_stall_s = 30;

// libcurl is loaded on demand. If linked, it would take memory from every daemon that has no bucket.
struct Libcurl {
  SharedLibrary library{LIBCURL_LIBRARY};

  ANEPROF_LOADED(curl_easy_cleanup);
  ANEPROF_LOADED(curl_easy_getinfo);
  ANEPROF_LOADED(curl_easy_init);
  ANEPROF_LOADED(curl_easy_perform);
  ANEPROF_LOADED(curl_easy_reset);
  ANEPROF_LOADED(curl_easy_setopt);
  ANEPROF_LOADED(curl_easy_strerror);
  ANEPROF_LOADED(curl_slist_append);
  ANEPROF_LOADED(curl_slist_free_all);
};

const Libcurl& libcurl() {
  static const Libcurl loaded;
  return loaded;
}

struct BucketAnswer {
  long status = 0;
  std::string body;
};

std::size_t collect(const char* bytes, std::size_t /*one*/, std::size_t count, std::string* body) {
  body->append(bytes, count);
  return count;
}

BucketAnswer send_signed(const BucketAddress& address, const char* method, const std::string& url,
                         const std::string& body) {
  const Libcurl& curl = libcurl();
  // A thread's requests share a connection.
  thread_local const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl.curl_easy_init(),
                                                                   curl.curl_easy_cleanup);
  curl.curl_easy_reset(handle.get());
  const auto set = [&](CURLoption option, auto value) {
    (curl.curl_easy_setopt)(handle.get(), option, value);
  };

  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl.curl_slist_free_all);
  const auto add_header = [&](const std::string& line) {
    headers.reset(curl.curl_slist_append(headers.release(), line.c_str()));
  };
  add_header("x-amz-content-sha256: " + digest_of_bytes(body).hex());
  if (!address.session_token.empty()) add_header("x-amz-security-token: " + address.session_token);
  if (!body.empty()) {
    add_header("Content-Type: application/octet-stream");
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.data());
  }
  BucketAnswer answer;
  set(CURLOPT_URL, url.c_str());
  if (const auto file = packaged_copy_of(packaged_certificates)) set(CURLOPT_CAINFO, file->c_str());
  set(CURLOPT_CUSTOMREQUEST, method);
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", address.region).c_str());
  set(CURLOPT_USERNAME, address.access_key.c_str());
  set(CURLOPT_PASSWORD, address.secret_key.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, bucket_connect_timeout_s);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, longest_bucket_stall_s);
  set(CURLOPT_WRITEFUNCTION, collect);
  set(CURLOPT_WRITEDATA, &answer.body);
  if (const CURLcode code = curl.curl_easy_perform(handle.get()); code != CURLE_OK) {
    long cause = 0;
    (curl.curl_easy_getinfo)(handle.get(), CURLINFO_OS_ERRNO, &cause);
    throw outage("The bucket",
                 fmt::format("{}{}", curl.curl_easy_strerror(code),
                             cause == 0 ? "" : fmt::format(" ({})", std::strerror(static_cast<int>(cause)))));
  }
  (curl.curl_easy_getinfo)(handle.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

// Returns only the code, such as "NoSuchBucket". The rest of the answer may quote the request's credentials.
std::string error_code_in(const std::string& xml) {
  constexpr std::string_view tag = "<Code>";
  const std::size_t start = xml.find(tag);
  if (start == std::string::npos) return "";
  return xml.substr(start + tag.size(), xml.find('<', start + 1) - start - tag.size());
}

std::string body_if_sound(const char* method, BucketAnswer answer) {
  if (answer.status / 100 == 2) return std::move(answer.body);
  const std::string code = error_code_in(answer.body);
  if (answer.status == 404 && code != "NoSuchBucket" && std::string_view(method) != "PUT") return "";
  // S3 answers 400 to an upload that stalled, and means that it should be sent again.
  if (answer.status >= 500 || answer.status == 429 || code == "RequestTimeout")
    throw outage("The bucket", fmt::format("it answered {} {:?}", answer.status, code));
  // Taking this for a lost object would discard good files whenever the bucket's policy is at fault.
  if (code == "AccessDenied" && std::string_view(method) == "GET")
    throw Error(ErrorCode::internal,
                "The bucket answered a GET with 403 AccessDenied. S3 also says that of an object that is "
                "gone, unless the key has s3:ListBucket. Give it that, and s3:GetObject.");
  throw Error(ErrorCode::internal,
              "The bucket answered a {} with {} {:?}. Check --s3-url, --s3-region and the keys.", method,
              answer.status, code);
}

}  // namespace

Bucket::Bucket(BucketAddress address) : address_(std::move(address)) {
  if (!address_.url.ends_with('/')) address_.url += '/';
  const std::string trial = "trial-" + new_uuid();
  request("PUT", trial, 0, trial);
  const bool came_back = request("GET", trial, 0) == trial;
  request("DELETE", trial, 0);
  if (!came_back)
    throw Error(ErrorCode::internal, "--s3-url is no bucket: what was put there did not come back.");
}

void Bucket::put(const std::string& file, std::int64_t number, std::string bytes) const {
  request("PUT", file, number, bytes);
}

std::string Bucket::get(const std::string& file, std::int64_t number) const {
  return request("GET", file, number);
}

void Bucket::remove(const std::string& file, std::int64_t count) const {
  for (std::int64_t number = 0; number < count; ++number) {
    request("DELETE", file, number);
  }
}

std::string Bucket::request(const char* method, const std::string& file, std::int64_t number,
                            const std::string& body) const {
  const std::string url = fmt::format("{}{}.{}", address_.url, file, number);
  std::string answer;
  through_outages([&] { answer = body_if_sound(method, send_signed(address_, method, url, body)); });
  return answer;
}

}  // namespace aneprof
