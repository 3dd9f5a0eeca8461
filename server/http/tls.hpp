#pragma once

#include <boost/asio/ssl/context.hpp>

#include <string>

namespace aneprof {

// Both files must be PEM. Throws an Error that says which file is at fault.
boost::asio::ssl::context make_tls_context(const std::string& certificate_file, const std::string& key_file);

std::string public_key_pem(boost::asio::ssl::context& context);

}  // namespace aneprof
