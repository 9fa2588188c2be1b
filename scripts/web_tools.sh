# The toolchain of the npm package, for scripts/web, scripts/npm-package and scripts/test-web.
# Source common.sh first. The native build uses nothing here.
source "$root/scripts/downloads.sh"
web_build=$root/build-web
web_sources=$cache/web-sources

# Sets `emcmake`.
find_emscripten() {
  emcmake=$(command -v emcmake) && return
  conda_package emscripten-4.0.9 "The web build needs Emscripten 4.0.9: put emsdk's on the path" \
    emscripten=4.0.9
  emcmake=$cache/emscripten-4.0.9/lib/emscripten-4.0.9/emcmake
  export EMSDK_PYTHON=$cache/emscripten-4.0.9/bin/python3
}

# Sets `rust`, the prefix of a Rust that builds for Emscripten, for chat templates.
find_rust() {
  local target=wasm32-unknown-emscripten
  rust=$(rustc --print sysroot 2>/dev/null) && [ -d "$rust/lib/rustlib/$target" ] && return
  conda_package rust-web-1.93.1 "The web build needs Rust 1.93 or later: run rustup target add $target" \
    rust=1.93.1 "rust-std-$target=1.93.1"
  rust=$cache/rust-web-1.93.1
}

# Puts first on the path a Node that has JSPI.
find_node() {
  node -e 'process.exit(WebAssembly.Suspending ? 0 : 1)' 2>/dev/null && return
  conda_package node-26 "The web build needs Node 26 or later: put it on the path" nodejs=26
  PATH=$cache/node-26/bin:$PATH
}

install_node_packages() {
  find_node
  [ "$root/js/node_modules/.package-lock.json" -nt "$root/js/package-lock.json" ] ||
    quietly npm ci --ignore-scripts --prefix "$root/js"
} >&2 </dev/null

# build_wasm [TARGET...]
build_wasm() (
  install_packages build
  install_packages web
  find_emscripten
  find_rust
  fetch_sources web-sources
  mkdir -p "$web_build"
  exec 9>"$web_build/.lock"
  flock 9
  export EM_COMPILER_WRAPPER=ccache
  [ -f "$web_build/build.ninja" ] || quietly "$emcmake" cmake -S "$root/js" -B "$web_build" -G Ninja \
    -DSHOAL_SOURCES="$web_sources" -DSHOAL_RUST="$rust" \
    -DSHOAL_CARGO_TARGET_DIR="$CARGO_TARGET_DIR-web"
  cmake --build "$web_build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" |
    preset=web show_progress
) >&2 </dev/null

# Writes the package's files in js/dist.
build_package() {
  build_wasm
  install_node_packages
  node "$root/js/build.ts" "$web_build" "$web_sources" >&2
}

# Runs clang-tidy on the C++ that only the web build compiles.
tidy_web() (
  build_wasm entry
  find_emscripten
  cd "$root"
  local flags
  read -ra flags < <("${emcmake%cmake}++" --cflags -fwasm-exceptions)
  git ls-files -zco --exclude-standard 'js/*.cpp' 'src/*/web/*.cpp' |
    xargs -0 -P "$(nproc)" -I{} clang-tidy-22 --quiet {} -- "${flags[@]}" -std=c++20 -w -Wno-c++11-narrowing \
      -Isrc -Iinclude -isystem "$web_sources/fmtlib/include"
)
