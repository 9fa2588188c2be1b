// Checks a file against the hash that the hub lists for it.

#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <utility>

#include "base/error.h"
#include "hub/remote.h"

namespace shoal::hub {

bool matches(const std::filesystem::path& local, const RemoteFile& file) {
  if (!is_regular_file(local) || std::cmp_not_equal(file_size(local), file.size)) return false;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  const bool git_blob = file.hash.size() == sha1_digits;
  if (EVP_DigestInit(context.get(), git_blob ? EVP_sha1() : EVP_sha256()) != 1) {
    fail("cannot verify {}: OpenSSL refuses its hash function", file.path);
  }
  if (git_blob) {
    const std::string header = fmt::format("blob {}", file.size);
    EVP_DigestUpdate(context.get(), header.c_str(), header.size() + 1);
  }
  std::ifstream stream(local, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    EVP_DigestUpdate(context.get(), block.data(), stream.gcount());
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest = {};
  unsigned length = 0;
  EVP_DigestFinal(context.get(), digest.data(), &length);
  std::string hex;
  for (unsigned i = 0; i < length; ++i) hex += fmt::format("{:02x}", digest[i]);
  return hex == file.hash;
}

}  // namespace shoal::hub
