// Runs espeak-ng's own command in a worker: see js/src/worker/espeak.ts. The linker routes two
// calls here, so that the program can wait for a line of input, and for a language's dictionary.

#include <emscripten/bind.h>
#include <sys/stat.h>

#include <cstdio>
#include <string>
#include <vector>

using emscripten::val;

extern "C" {

int espeak_main(int count, char** arguments);
char* __real_fgets(char* line, int size, std::FILE* stream);
int __real_stat(const char* path, struct stat* status);

char* __wrap_fgets(char* line, int size, std::FILE* stream) {
  if (stream != stdin) return __real_fgets(line, size, stream);
  std::fflush(stdout);
  std::snprintf(line, size, "%s",
                val::module_property("nextLine")().await().as<std::string>().c_str());
  return line;
}

/// It asks for a dictionary's size before it opens the file.
int __wrap_stat(const char* path, struct stat* status) {
  if (std::string_view(path).ends_with("_dict")) {
    val::module_property("provide")(std::string(path)).await();
  }
  return __real_stat(path, status);
}

}  // extern "C"

namespace {

int run(const val& given) {
  auto words = emscripten::vecFromJSArray<std::string>(given);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  return espeak_main(static_cast<int>(words.size()), arguments.data());
}

EMSCRIPTEN_BINDINGS(espeak) { emscripten::function("run", &run, emscripten::async()); }

}  // namespace
