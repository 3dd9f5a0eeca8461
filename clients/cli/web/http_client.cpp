#include "clients/cli/web/http_client.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <curl/curl.h>
#include <fcntl.h>

#include <array>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/packaged_file.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr long connect_timeout_s = 10;
constexpr long upload_chunk_bytes = 512L * 1024;

// libcurl's callbacks share this state. An exception must not unwind through C, so `fault` stores it.
struct Transfer {
  CURL* handle;
  const HttpRequest& request;
  Descriptor file;
  HttpResponse response;
  std::exception_ptr fault;
  std::array<char, CURL_ERROR_SIZE> reason{};

  bool attempt(const std::function<void()>& step) noexcept {
    try {
      step();
    } catch (...) {
      fault = std::current_exception();
    }
    return !fault;
  }
};

std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
  curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->response.status);
  const bool taken = transfer->attempt([&] {
    if (transfer->request.receive && transfer->response.is_success()) {
      transfer->request.receive({data, size});
    } else {
      transfer->response.body.append(data, size);
    }
  });
  return taken ? size : 0;
}

std::size_t take_header(const char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
  const std::string_view line(data, size);
  return transfer->attempt([&] {
    if (boost::algorithm::istarts_with(line, "link:")) transfer->response.link = line;
  })
             ? size
             : 0;
}

std::size_t give_body(char* buffer, std::size_t /*one*/, std::size_t room, Transfer* transfer) {
  std::size_t size = CURL_READFUNC_ABORT;
  transfer->attempt([&] { size = transfer->file.read_some({buffer, room}).size(); });
  return size;
}

int tell_progress(Transfer* transfer, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t /*to_send*/,
                  curl_off_t sent) {
  return transfer->attempt([&] { transfer->request.on_progress(transfer->request.file ? sent : received); })
             ? 0
             : 1;
}

void set_body(Transfer& transfer) {
  const HttpRequest& request = transfer.request;
  if (request.body) {
    curl_easy_setopt(transfer.handle, CURLOPT_POSTFIELDS, request.body->data());
    curl_easy_setopt(transfer.handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body->size()));
  }
  if (!request.file) return;
  transfer.file = Descriptor::open(*request.file, O_RDONLY);
  curl_easy_setopt(transfer.handle, CURLOPT_UPLOAD, 1L);
  curl_easy_setopt(transfer.handle, CURLOPT_UPLOAD_BUFFERSIZE, upload_chunk_bytes);
  curl_easy_setopt(transfer.handle, CURLOPT_INFILESIZE_LARGE,
                   static_cast<curl_off_t>(std::filesystem::file_size(*request.file)));
  curl_easy_setopt(transfer.handle, CURLOPT_READFUNCTION, give_body);
  curl_easy_setopt(transfer.handle, CURLOPT_READDATA, &transfer);
}

void set_trust(CURL* handle, const TlsTrust& trust) {
  if (const auto file = packaged_copy_of(packaged_certificates))
    curl_easy_setopt(handle, CURLOPT_CAINFO, file->c_str());
  if (trust.authority_file) curl_easy_setopt(handle, CURLOPT_CAINFO, trust.authority_file->c_str());
  if (!trust.public_key_file) return;
  // The pinned key replaces the checks of both the certificate chain and the host name.
  if (curl_easy_setopt(handle, CURLOPT_PINNEDPUBLICKEY, trust.public_key_file->c_str()) != CURLE_OK) return;
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
}

CURLcode perform(Transfer& transfer) {
  CURL* handle = transfer.handle;
  const HttpRequest& request = transfer.request;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header : request.headers) {
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  }
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, connect_timeout_s);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, request.on_progress ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, tell_progress);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer.reason.data());
  set_body(transfer);

  const CURLcode outcome = curl_easy_perform(handle);
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &transfer.response.status);
  // The reset clears the options but keeps the connection open.
  curl_easy_reset(handle);
  if (transfer.fault) std::rethrow_exception(transfer.fault);
  return outcome;
}

std::string url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

HttpClient::HttpClient() : handle_(curl_easy_init(), curl_easy_cleanup) {}

HttpResponse HttpClient::send(const HttpRequest& request, const TlsTrust& trust) {
  Transfer transfer{.handle = handle_.get(), .request = request};
  // An office's web proxy cannot reach a daemon on loopback.
  curl_easy_setopt(transfer.handle, CURLOPT_NOPROXY, "*");
  // Without keepalive, a long wait would never notice that the daemon's machine lost power.
  curl_easy_setopt(transfer.handle, CURLOPT_TCP_KEEPALIVE, 1L);
  set_trust(transfer.handle, trust);
  const CURLcode outcome = perform(transfer);
  if (outcome == CURLE_SSL_CACERT_BADFILE) {
    throw Error(ErrorCode::invalid_path,
                "{:?} holds no PEM certificate that can be read (--ca-file or ANEPROF_CA_FILE).",
                trust.authority_file.value_or(""));
  }
  if (outcome == CURLE_PEER_FAILED_VERIFICATION) {
    throw UntrustedDaemon(fmt::format(
        "The daemon's certificate could not be verified, so nothing was sent: {:?}.{}",
        std::string_view(transfer.reason.data()),
        trust.authority_file
            ? ""
            : " If your lab signed it, give the signer's certificate with --ca-file or ANEPROF_CA_FILE."));
  }
  if (outcome == CURLE_URL_MALFORMAT || outcome == CURLE_UNSUPPORTED_PROTOCOL) {
    throw Error(ErrorCode::invalid_request,
                "--url and ANEPROF_URL take a URL such as http://127.0.0.1:7468.");
  }
  if (outcome != CURLE_OK) throw NoDaemon(curl_easy_strerror(outcome));
  return std::move(transfer.response);
}

HttpResponse HttpClient::download(const HttpRequest& request) {
  constexpr long stalled_s = 60;
  Transfer transfer{.handle = handle_.get(), .request = request};
  set_trust(transfer.handle, {.authority_file = environment_value("SSL_CERT_FILE")});
  curl_easy_setopt(transfer.handle, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(transfer.handle, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(transfer.handle, CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
  curl_easy_setopt(transfer.handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(transfer.handle, CURLOPT_LOW_SPEED_TIME, stalled_s);
  curl_easy_setopt(transfer.handle, CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(request.resume_from));
  curl_easy_setopt(transfer.handle, CURLOPT_HEADERFUNCTION, take_header);
  curl_easy_setopt(transfer.handle, CURLOPT_HEADERDATA, &transfer);
  const CURLcode outcome = perform(transfer);
  if (outcome == CURLE_RANGE_ERROR) return {.status = 416};
  if (outcome != CURLE_OK && outcome != CURLE_HTTP_RETURNED_ERROR)
    throw Error(ErrorCode::invalid_path, "{}", curl_easy_strerror(outcome));
  return std::move(transfer.response);
}

std::optional<WebAddress> parse_web_address(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::string scheme = url_part(parsed.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  for (const CURLUPart secret : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parsed.get(), secret, nullptr, 0);
  }
  return WebAddress{
      .shown = url_part(parsed.get(), CURLUPART_URL),
      .file_name = std::filesystem::path(url_part(parsed.get(), CURLUPART_PATH, CURLU_URLDECODE)).filename()};
}

std::string percent_encoded(std::string_view text) {
  const std::string whole(text);
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())), curl_free);
  return encoded.get();
}

}  // namespace aneprof
