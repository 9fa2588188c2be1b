// An .npz file is a zip archive of .npy files.

#include <zip.h>

#include <algorithm>
#include <array>

#include "base/context.h"
#include "base/error.h"
#include "formats/npy/npy.h"

namespace shoal {
namespace {

constexpr std::string_view suffix = ".npy";
/// Enough for any header that NumPy reads.
constexpr std::size_t piece_bytes = std::size_t{1} << 17;

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};
using Archive = std::unique_ptr<zip_t, Release<zip_discard>>;
using ZipEntry = std::unique_ptr<zip_file_t, Release<zip_fclose>>;
using ZipSource = std::unique_ptr<zip_source_t, Release<zip_source_free>>;

ZipSource memory_source(std::string_view bytes) {
  ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr));
  if (!source) throw std::bad_alloc();
  return source;
}

/// The source outlives the archive, so that what was written to it can be read.
Archive open_archive(const ZipSource& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, Release<zip_error_fini>> guard(&error);
  Archive archive(zip_open_from_source(source.get(), flags, &error));
  if (!archive) fail("the file is cut off, or is not an .npz file: {}", zip_error_strerror(&error));
  zip_source_keep(source.get());
  return archive;
}

zip_uint64_t claimed_bytes(zip_t* archive, zip_uint64_t index) {
  zip_stat_t entry;
  if (zip_stat_index(archive, index, 0, &entry) != 0) fail("{}", zip_strerror(archive));
  return entry.size;
}

/// A small archive can inflate to any size, so this comes before any entry is read.
void check_inflated_size(zip_t* archive) {
  zip_uint64_t room = most_held_bytes();
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    const zip_uint64_t bytes = claimed_bytes(archive, i);
    if (bytes > room) {
      unsupported("its arrays are past the limit of {}", describe_limit(most_held_bytes()));
    }
    room -= bytes;
  }
}

/// Grows with what is really there, since the size that an entry claims may be false.
std::string read_entry(zip_t* archive, zip_uint64_t index) {
  const ZipEntry entry(zip_fopen_index(archive, index, 0));
  if (!entry) fail("{}", zip_strerror(archive));
  std::string contents;
  std::string piece(piece_bytes, '\0');
  zip_uint64_t most = claimed_bytes(archive, index);
  while (const zip_int64_t count = zip_fread(entry.get(), piece.data(), piece.size())) {
    if (count < 0) fail("the data is damaged: {}", zip_file_strerror(entry.get()));
    if (contents.empty()) {
      most = std::min<zip_uint64_t>(most, npy_file_bytes(std::string_view(piece).substr(0, count)));
    }
    contents.append(piece, 0, count);
    if (contents.size() > most) {
      fail("the data is damaged: it runs past the {} bytes that it declares", most);
    }
  }
  return contents;
}

/// The archive reads both parts when it is closed.
void add_entry(zip_t* archive, const std::string& name, std::span<const std::byte> header,
               std::span<const std::byte> data) {
  const auto fragment = [](std::span<const std::byte> bytes) {
    return zip_buffer_fragment_t{
        reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(bytes.data())), bytes.size()};
  };
  const std::array parts = {fragment(header), fragment(data)};
  const ZipSource source(zip_source_buffer_fragment(archive, parts.data(), parts.size(), 0));
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_GUESS);
  if (index >= 0) zip_source_keep(source.get());
  if (index < 0 || zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) != 0) {
    fail("cannot store '{}': {}", name, zip_strerror(archive));
  }
}

}  // namespace

void write_npz(OutputFile& file, const std::map<std::string, NpyContents>& arrays) {
  if (arrays.empty()) {
    // libzip writes nothing for an empty archive, which is an end record alone.
    file.write(std::string("PK\5\6").append(18, '\0'));
    return;
  }
  const ZipSource memory = memory_source({});
  Archive archive = open_archive(memory, ZIP_TRUNCATE);
  for (const auto& [name, array] : arrays) {
    add_entry(archive.get(), name + std::string(suffix), std::as_bytes(std::span(array.header)),
              array.data.bytes());
  }
  if (zip_close(archive.get()) != 0) fail("cannot make the .npz: {}", zip_strerror(archive.get()));
  std::ignore = archive.release();  // closing freed it

  zip_source_open(memory.get());
  std::string piece(piece_bytes, '\0');
  while (const zip_int64_t count = zip_source_read(memory.get(), piece.data(), piece.size())) {
    if (count < 0) {
      fail("cannot make the .npz: {}", zip_error_strerror(zip_source_error(memory.get())));
    }
    file.write(std::string_view(piece).substr(0, count));
  }
}

std::map<std::string, Array> load_npz(const std::filesystem::path& path) {
  const std::string contents = read_file(path);
  return in_context(path.string(), [&] {
    if (contents.empty()) fail("the file is empty");
    const Archive archive = open_archive(memory_source(contents), ZIP_RDONLY);
    check_inflated_size(archive.get());
    std::map<std::string, Array> arrays;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
      const char* entry = zip_get_name(archive.get(), i, 0);
      if (entry == nullptr) fail("{}", zip_strerror(archive.get()));
      std::string_view name = entry;
      if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
      arrays.emplace(name,
                     in_context(entry, [&] { return parse_npy(read_entry(archive.get(), i)); }));
    }
    return arrays;
  });
}

void save_npz(const std::filesystem::path& path, const std::map<std::string, Array>& arrays) {
  OutputFile file(path);
  write_npz(file, {arrays.begin(), arrays.end()});
  file.commit();
}

}  // namespace shoal
