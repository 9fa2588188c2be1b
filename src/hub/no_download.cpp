// Stands in for http.cpp and checksum.cpp in a build without curl and OpenSSL. Local and cached
// models still load.

#include "hub/remote.h"

namespace shoal {
namespace {

[[noreturn]] void refuse_download() {
  throw hub::Unavailable("Shoal was built without the component \"download\"");
}

}  // namespace

HttpClient::HttpClient(const std::string& /*bearer_token*/, long /*stall_seconds*/)
    : curl_(nullptr, nullptr) {
  refuse_download();
}

HttpClient::Response HttpClient::get(const std::string& /*url*/, std::int64_t /*start*/,
                                     const Sink& /*sink*/) {
  refuse_download();
}

std::string HttpClient::escape_path(std::string_view /*path*/) { refuse_download(); }

bool hub::matches(const std::filesystem::path& /*local*/, const RemoteFile& /*file*/) {
  refuse_download();
}

}  // namespace shoal
