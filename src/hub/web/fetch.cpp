// Takes the place of http.cpp and checksum.cpp in WebAssembly, through `fetch` and Web Crypto.

#include <cctype>
#include <utility>

#include "base/error_kinds.h"
#include "hub/remote.h"
#include "platform/web/host.h"

namespace shoal {
namespace {

void delete_client(void* client) { delete static_cast<val*>(client); }

void read_headers(const val& entries, HttpClient::Response& response) {
  for (const val& entry : entries) {
    response.headers[entry[0].as<std::string>()] = entry[1].as<std::string>();
  }
  const std::string wait = response.header("retry-after");
  if (!wait.empty() && wait.size() < 10 && wait.find_first_not_of("0123456789") == wait.npos) {
    response.retry_after = std::stoll(wait);
  }
}

}  // namespace

HttpClient::HttpClient(const std::string& bearer_token, long stall_seconds)
    : curl_(new val(host("http").call<val>("client", bearer_token, stall_seconds)), delete_client) {
}

HttpClient::Response HttpClient::get(const std::string& url, std::int64_t start, const Sink& sink) {
  val transfer = static_cast<val*>(curl_.get())->call<val>("get", url, static_cast<double>(start));
  const std::unique_ptr<val, void (*)(val*)> closing(&transfer,
                                                     [](val* open) { open->call<void>("close"); });
  transfer.call<val>("open").await();
  Response response;
  response.status = transfer["status"].as<long>();
  read_headers(transfer["headers"], response);

  constexpr long partial_content = 206;
  std::int64_t offset = response.status == partial_content ? start : 0;
  while (response.status / 100 == 2) {
    const val next = transfer.call<val>("read").await();
    if (next.isUndefined()) break;
    std::string piece(next["length"].as<std::size_t>(), '\0');
    view_of(std::as_bytes(std::span(piece))).call<void>("set", next);
    if (!sink(offset, piece)) break;
    offset += std::ssize(piece);
  }
  response.failure = transfer["failure"].as<std::string>();
  response.dropped = transfer["dropped"].as<bool>();
  return response;
}

std::string HttpClient::escape_path(std::string_view path) {
  std::string escaped;
  for (const unsigned char letter : path) {
    const bool is_plain =
        std::isalnum(letter) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    escaped += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return escaped;
}

bool hub::matches(const std::filesystem::path& local, const RemoteFile& file) {
  if (!is_regular_file(local) || std::cmp_not_equal(file_size(local), file.size)) return false;
  const bool git_blob = file.hash.size() == sha1_digits;
  const std::string header = git_blob ? fmt::format("blob {}{}", file.size, '\0') : "";
  const val digest =
      host("files")
          .call<val>("digest", local.string(), val(git_blob ? "SHA-1" : "SHA-256"), header)
          .await();
  if (!digest.isString()) {
    fail_as<MachineError>("cannot verify {}: {}", file.path, digest["message"].as<std::string>());
  }
  return digest.as<std::string>() == file.hash;
}

}  // namespace shoal
