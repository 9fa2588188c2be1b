// The model cache. Each model is a plain folder, so that any program can read it. Its .shoal
// subfolder holds unfinished downloads, and a manifest for each selection of files that is whole.

#include "hub/hub.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <optional>
#include <utility>

#include "base/error.h"
#include "hub/catalog.h"
#include "hub/client_cache.h"
#include "hub/remote.h"
#include "hub/settings.h"
#include "platform/byte_source.h"
#include "platform/files.h"
#include "platform/os.h"
#include "text/replace.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;

/// The size of each file, by its path in the model's folder.
using Manifest = std::map<std::string, std::int64_t>;

std::string flatten(const std::string& path) { return replace_all(path, "/", "--"); }

std::int64_t bytes_under(const fs::path& folder) {
  std::int64_t bytes = 0;
  std::error_code gone;
  for (const auto& entry : fs::recursive_directory_iterator(folder, gone)) {
    const auto size = entry.file_size(gone);
    if (!gone) bytes += static_cast<std::int64_t>(size);
  }
  return bytes;
}

class CachedModel {
 public:
  explicit CachedModel(const std::string& model)
      : model_(model), source_(find_source(model)), folder_(cache_folder() / flatten(source_.id)) {}

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const fs::path& folder() const { return folder_; }

  /// Empty unless a download was finished.
  [[nodiscard]] Manifest manifest() const { return read_manifest(manifest_path()); }

  /// Takes no lock and no hash, so that it is quick and works on a read-only cache.
  [[nodiscard]] bool is_whole() const {
    const Manifest files = manifest();
    return !files.empty() && std::ranges::all_of(files, [&](const auto& file) {
      std::error_code missing;
      return std::cmp_equal(fs::file_size(folder_ / file.first, missing), file.second);
    });
  }

  [[nodiscard]] FileLock lock() const {
    const fs::path locks = cache_folder() / ".locks";
    create_folder(locks);
    return {locks / folder_.filename(), "waiting for another download of " + model_};
  }

  void ensure(const Progress& progress, const Check& check = {}) const {
    const auto is_ready = [&] {
      return is_whole() && (!fs::exists(unconfirmed()) || is_offline() || failed_lately());
    };
    if (is_ready()) return;
    const FileLock held = lock();
    if (is_ready()) return;
    const std::optional<Files> to_borrow = is_whole() ? std::nullopt : client_files(check);
    try {
      update(progress, check, /*has_fallback=*/to_borrow || is_whole());
    } catch (const Unavailable& error) {
      if (to_borrow) borrow(*to_borrow);
      if (!is_whole()) throw;
      if (is_offline()) return;
      write_file(last_failure(), "");
      notice(fmt::format(
          "{}\nUsing the files that Hugging Face's client has cached. Shoal asks the hub again "
          "in a day, or on `shoal models pull {}`.",
          error.what(), model_));
    }
  }

  /// Needs the lock.
  void update(const Progress& progress, const Check& check = {}, bool has_fallback = false) const
      try {
    Remote remote(progress, has_fallback);
    const Files files =
        select([&](const std::string& repository) { return remote.list(repository); });

    std::map<std::string, fs::path> arrived;
    Offers offers;
    for (const auto& [path, file] : files) {
      Offer& offer = offers.emplace_back(offer_of(path, file));
      if (matches(offer.path, file)) continue;
      offer.read = std::bind_front(&Remote::read, &remote, file);
      arrived[path] = partial_path(path, file);
    }
    if (check) check(offers);

    // Nothing is replaced until everything has arrived, so a failed update leaves a usable model.
    create_folder(unfinished());
    for (const auto& [path, partial] : arrived) {
      const RemoteFile& file = files.at(path);
      if (const fs::path copy = client_copy(file); matches(copy, file)) {
        link_or_copy(copy, partial);
      } else {
        remote.download(file, partial);
      }
    }
    install(files, arrived);
    fs::remove(unconfirmed());
    fs::remove(last_failure());
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("cannot download {}: {}", model_, error.what()));
  }

 private:
  /// By their paths in the model's folder.
  using Files = std::map<std::string, RemoteFile>;

  template <class List>
  [[nodiscard]] Files select(const List& list) const {
    Files files;
    for (const std::string& repository : source_.repositories) {
      const fs::path subfolder =
          source_.repositories.size() > 1 ? fs::path(repository).filename() : "";
      for (const RemoteFile& file : select_files(list(repository), source_)) {
        files[subfolder / file.path] = file;
      }
    }
    return files;
  }

  [[nodiscard]] Offer offer_of(const std::string& path, const RemoteFile& file) const {
    return {file.name(), folder_ / path, static_cast<std::uint64_t>(file.size), {}};
  }

  /// What Hugging Face's client has cached, if that is a model.
  [[nodiscard]] std::optional<Files> client_files(const Check& check) const try {
    Files files = select(client_listing);
    // With no listing, a quantised file would pass for the model itself.
    const auto is_variant = [](const auto& file) { return is_variant_of_usual(file.first); };
    if (files.empty() || (source_.file.empty() && std::ranges::any_of(files, is_variant)))
      return std::nullopt;

    Offers offers;
    for (const auto& [path, file] : files) {
      offers.emplace_back(offer_of(path, file)).read =
          [copy = client_copy(file)](std::uint64_t offset, std::uint64_t count) {
            return ByteSource(copy).read(offset, count);
          };
    }
    if (check) check(offers);
    return files;
  } catch (const Error&) {
    return std::nullopt;
  }

  /// Installs the client's files unchecked. Needs the lock.
  void borrow(Files files) const {
    create_folder(unfinished());
    std::map<std::string, fs::path> arrived;
    for (const auto& [path, file] : files) {
      // Another selection from the repository may have verified its own version.
      if (!fs::exists(folder_ / path) || !is_in_a_manifest(path)) {
        link_or_copy(client_copy(file), arrived[path] = partial_path(path, file));
      } else {
        files.at(path).size = static_cast<std::int64_t>(fs::file_size(folder_ / path));
      }
    }
    write_file(unconfirmed(), "");
    install(files, arrived);
  }

  /// A hard link takes no space, and outlives the client's own.
  static void link_or_copy(const fs::path& from, const fs::path& to) {
    fs::remove(to);
    std::error_code refused;
    fs::create_hard_link(from, to, refused);
    if (refused) fs::copy_file(from, to);
  }

  /// It marks borrowed files, which may be only some of those that the hub would list.
  [[nodiscard]] fs::path unconfirmed() const {
    return folder_ / ".shoal" / ("unconfirmed-" + flatten(source_.file));
  }

  /// Its time is when the hub last failed to confirm the borrowed files.
  [[nodiscard]] fs::path last_failure() const {
    return folder_ / ".shoal" / ("failed-" + flatten(source_.file));
  }

  /// A network that drops packets costs a whole timeout, which not every run should pay.
  [[nodiscard]] bool failed_lately() const {
    std::error_code never;
    const auto time = fs::last_write_time(last_failure(), never);
    return !never &&
           std::chrono::abs(fs::file_time_type::clock::now() - time) < std::chrono::days(1);
  }

  [[nodiscard]] fs::path partial_path(const std::string& path, const RemoteFile& file) const {
    return unfinished() / fmt::format("{}-{:x}", file.hash, std::hash<std::string>()(path));
  }

  [[nodiscard]] fs::path unfinished() const { return folder_ / ".shoal/unfinished"; }
  [[nodiscard]] fs::path manifest_path() const {
    return folder_ / ".shoal" / ("manifest-" + flatten(source_.file));
  }

  static void create_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
      fail("cannot create {}: {}; HF_HOME moves the cache", folder.string(), error.message());
    }
  }

  static Manifest read_manifest(const fs::path& path) {
    Manifest files;
    std::ifstream stream(path);
    std::int64_t size = 0;
    for (std::string name; std::getline((stream >> size).ignore(), name);) files[name] = size;
    return files;
  }

  [[nodiscard]] bool is_in_a_manifest(const std::string& path) const {
    return std::ranges::any_of(fs::directory_iterator(folder_ / ".shoal"), [&](const auto& entry) {
      return entry.is_regular_file() && read_manifest(entry).contains(path);
    });
  }

  void install(const Files& files, const std::map<std::string, fs::path>& arrived) const {
    const Manifest earlier = manifest();
    // A mixture of two versions must not pass for a whole model.
    if (!arrived.empty()) fs::remove(manifest_path());
    for (const auto& [path, download] : arrived) {
      create_folder((folder_ / path).parent_path());
      fs::rename(download, folder_ / path);
    }
    std::string text;
    for (const auto& [path, file] : files) text += fmt::format("{} {}\n", file.size, path);
    write_file(manifest_path(), text);

    for (const auto& [path, size] : earlier) {
      if (!is_in_a_manifest(path)) fs::remove(folder_ / path);
    }
  }

  std::string model_;
  Source source_;
  fs::path folder_;
};

bool is_local(const std::string& model) {
  std::error_code not_a_path;
  return fs::exists(model, not_a_path);
}

fs::path only_network(const std::string& model, std::vector<fs::path> files) {
  std::erase_if(files, [](const fs::path& file) { return !is_onnx(file); });
  if (files.size() == 1) return files.front();
  if (files.empty()) fail("{} has no ONNX file", model);
  std::ranges::sort(files);
  std::string names;
  for (const fs::path& file : files) names += "\n  " + file.string();
  fail("{} has several ONNX files; name one:{}", model, names);
}

Listing describe(const std::string& name, const std::string& description) {
  const CachedModel cached(name);
  return {name, description, cached.is_whole() ? cached.folder() : "",
          bytes_under(cached.folder())};
}

/// The names under which a repository's folder was filled.
std::vector<std::string> names_in(const fs::path& folder) {
  const std::string repository = replace_all(folder.filename().string(), "--", "/");
  if (is_piper_voice(repository)) return {repository};
  constexpr std::string_view prefix = "manifest-";
  std::vector<std::string> names;
  std::error_code not_a_model;
  for (const auto& entry : fs::directory_iterator(folder / ".shoal", not_a_model)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const std::string file = replace_all(name.substr(prefix.size()), "--", "/");
    names.push_back(file.empty() ? repository : fmt::format("{}:{}", repository, file));
  }
  if (names.empty() && !not_a_model) names.push_back(repository);
  return names;
}

}  // namespace

fs::path model_folder(const std::string& model, const Progress& progress, const Check& check) {
  if (is_local(model)) return model;
  const CachedModel cached(model);
  cached.ensure(progress, check);
  return cached.folder();
}

fs::path model_file(const std::string& model, const Progress& progress, const Check& check) {
  std::vector<fs::path> files;
  if (is_local(model)) {
    if (!fs::is_directory(model)) return model;
    // A folder that was copied from the cache has manifests that are named after its network.
    for (const fs::path& file : fs::recursive_directory_iterator(model)) {
      if (file.parent_path().filename() != ".shoal") files.push_back(file);
    }
  } else {
    const CachedModel cached(model);
    cached.ensure(progress, [&](const Offers& offers) {
      std::vector<fs::path> names;
      for (const Offer& offer : offers)
        names.push_back(offer.path.lexically_relative(cached.folder()));
      only_network(model, std::move(names));
      if (check) check(offers);
    });
    for (const auto& [path, size] : cached.manifest()) files.push_back(cached.folder() / path);
  }
  return only_network(model, std::move(files));
}

fs::path pull(const std::string& model, const Progress& progress) {
  if (is_local(model)) return model;
  const CachedModel cached(model);
  if (is_offline()) {
    cached.ensure(progress);
  } else {
    const FileLock held = cached.lock();
    cached.update(progress);
  }
  return cached.folder();
}

std::int64_t remove(const std::string& model) {
  const CachedModel cached(model);
  if (model.find(':') != model.npos) {
    fail("a repository is removed whole: name it as {}", cached.source().id);
  }
  if (!fs::exists(cached.folder())) fail("{} is not in the cache", model);
  const FileLock held = cached.lock();
  const std::int64_t bytes = bytes_under(cached.folder());
  fs::remove_all(cached.folder());
  return bytes;
}

std::vector<Listing> list() {
  std::vector<Listing> listings;
  std::vector<std::string> covered;
  for (const ShortName& known : short_names()) {
    listings.push_back(describe(known.name, known.description));
    covered.push_back(find_source(known.name).id);
  }
  std::vector<std::string> others;
  std::error_code no_cache;
  for (const auto& entry : fs::directory_iterator(cache_folder(), no_cache)) {
    for (const std::string& name : names_in(entry)) {
      const bool is_repository = name.find('/') < name.find(':');
      if ((is_repository || is_piper_voice(name)) &&
          std::ranges::find(covered, name) == covered.end()) {
        others.push_back(name);
      }
    }
  }
  std::ranges::sort(others);
  for (const std::string& name : others) listings.push_back(describe(name, ""));
  return listings;
}

}  // namespace shoal::hub
