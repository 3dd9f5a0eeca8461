#include "server/http/tls.hpp"

#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

#include "core/values/error.hpp"

namespace aneprof {

boost::asio::ssl::context make_tls_context(const std::string& certificate_file, const std::string& key_file) {
  using boost::asio::ssl::context;
  context made(context::tls_server);
  SSL_CTX_set_min_proto_version(made.native_handle(), TLS1_2_VERSION);
  // Without this, OpenSSL would ask for the key's password at a terminal, which a service does not have.
  made.set_password_callback([](std::size_t, context::password_purpose) { return std::string(); });
  boost::system::error_code error;
  if (made.use_certificate_chain_file(certificate_file, error)) {
    throw Error(ErrorCode::invalid_path, "--tls-certificate {:?} cannot be used: {}. Expected a PEM file.",
                certificate_file, error.message());
  }
  if (made.use_private_key_file(key_file, context::pem, error) ||
      SSL_CTX_check_private_key(made.native_handle()) != 1) {
    throw Error(ErrorCode::invalid_path,
                "--tls-key {:?} cannot be used: {}. Expected the certificate's key, as PEM with no password.",
                key_file, error ? error.message() : "it is of another kind");
  }
  return made;
}

std::string public_key_pem(boost::asio::ssl::context& context) {
  const std::unique_ptr<BIO, int (*)(BIO*)> memory(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PUBKEY(memory.get(), X509_get0_pubkey(SSL_CTX_get0_certificate(context.native_handle())));
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

}  // namespace aneprof
