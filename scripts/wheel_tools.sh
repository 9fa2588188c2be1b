# The toolchain and libraries of the wheel, which must run on systems older than its builder's.
# Source common.sh first. The usual build uses nothing here.
source "$root/scripts/downloads.sh"
wheel_sources=$cache/wheel-sources
wheel_gcc=$cache/wheel-gcc-12
wheel_prefix=$cache/wheel-libraries
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Makes GCC 12 the compiler, with glibc 2.28, and puts Python 3.11 first on the path.
use_toolchain() {
  local advice="The wheel is built with conda-forge's compiler: put micromamba on the path"
  local runtime=$cache/wheel-gcc-8 tool=$wheel_gcc/bin/x86_64-conda-linux-gnu
  install_packages wheel
  fetch_sources wheel-sources
  conda_package wheel-gcc-12 "$advice" gxx_impl_linux-64=12.4 sysroot_linux-64=2.28 python=3.11 pip
  conda_package wheel-gcc-8 "$advice" --no-deps libstdcxx-ng=8.5 libgcc-ng=8.5
  # conda's GCC would write its own folder into the search path of everything that it links.
  sed -i -E "s#-rpath +$wheel_gcc/lib##" "$wheel_gcc"/lib/gcc/*/*/specs

  # A process must have one C++ runtime, which nanobind's back end and other packages share. So
  # -lstdc++ takes all that GCC 8 had from the system's library, and only the rest from GCC 12's
  # archive. The manylinux images' compilers do the same.
  mkdir -p "$runtime/link"
  echo "INPUT($runtime/lib/libstdc++.so.6 $("$tool-g++" -print-file-name=libstdc++.a))" >"$runtime/link/libstdc++.so"
  echo "GROUP($runtime/lib/libgcc_s.so.1 -lgcc)" >"$runtime/link/libgcc_s.so"

  PATH=$wheel_gcc/bin:$PATH python_environment wheel-python "$root/packaging/requirements.txt"
  PATH=$cache/wheel-python/bin:$PATH
  export CC=$tool-gcc CXX=$tool-g++ CFLAGS='' CXXFLAGS='' CPPFLAGS=''
  export LDFLAGS="-L$runtime/link -Wl,--exclude-libs,ALL,-rpath-link,$wheel_prefix/lib"
  export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CMAKE_TOOLCHAIN_FILE=$root/packaging/toolchain.cmake CMAKE_PREFIX_PATH=$wheel_prefix
  CMAKE_INCLUDE_PATH=$wheel_prefix/include/$(uname -m)-linux-gnu && export CMAKE_INCLUDE_PATH
  export PKG_CONFIG="pkgconf --define-prefix" PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$wheel_prefix/lib/pkgconfig
}

# repair WHEEL OPTION...: adds the libraries that it links, and fails if it needs a later system
repair() {
  AUDITWHEEL_LD_LIBRARY_PATH=$wheel_prefix/lib auditwheel repair --strip --only-plat \
    --plat "manylinux_2_28_$(uname -m)" "$@"
}

# library NAME RECIPE ARGUMENT...: runs the recipe in an empty folder, unless it has run as it is
library() (
  local stamp=$wheel_prefix/built/$1 source=$wheel_sources/$1
  [ "$(cat "$stamp" 2>/dev/null)" != "$*" ] || return 0
  echo "Building $1"
  mkdir "$scratch/$1" && cd "$scratch/$1"
  quietly "${@:2}"
  mkdir -p "$wheel_prefix/built"
  echo "$*" >"$stamp"
) >&2 </dev/null

# with_cmake static|shared OPTION...
with_cmake() {
  cmake "$source" -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" \
    -DCMAKE_INSTALL_PREFIX="$wheel_prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_TESTING=OFF \
    -DBUILD_SHARED_LIBS="$([ "$1" = shared ] && echo ON || echo OFF)" "${@:2}" &&
    cmake --build . --target "${target:-all}" && cmake --install "${folder:-.}"
}

qpdf_library() { target=libqpdf folder=libqpdf with_cmake "$@" && cp -r "$source/include/qpdf" "$wheel_prefix/include"; }

with_configure() {
  # Debian's patches leave the files' times such that make would run autoconf.
  cp -r "$source/." . && find . -exec touch -r configure {} + &&
    ./configure --prefix="$wheel_prefix" --disable-static "$@" && make -j "$CMAKE_BUILD_PARALLEL_LEVEL" install
}

# Its own build needs autoconf.
gumbo_library() {
  "$CC" -O2 -fPIC -c "$source"/src/*.c && "${CC%gcc}ar" rcs "$wheel_prefix/lib/libgumbo.a" ./*.o &&
    cp "$source"/src/{gumbo,tag_enum}.h "$wheel_prefix/include" &&
    printf '%s\n' "Name: gumbo" "Description: HTML" "Version: 0" "Libs: -L$wheel_prefix/lib -lgumbo" \
      >"$wheel_prefix/lib/pkgconfig/gumbo.pc"
}

headers() { cp -r "$source"/usr/{include,share} "$wheel_prefix"; }

# Installs what Shoal links in $wheel_prefix. conda-forge's builds of C libraries are for an old glibc
# already. Those in C++ need a later runtime, and some others bring much that Shoal does not use.
build_libraries() {
  # They look for their settings under /usr, and not in this folder.
  conda_package wheel-libraries "" --relocate-prefix /usr ca-certificates fribidi libjpeg-turbo liblzma-devel \
    libogg libpng libsndfile libutf8proc libvulkan-loader libwebp-base libzip openssl=3 pcre2 xxhash zlib zstd
  rm -f "$wheel_prefix/include/iconv.h" # it would hide glibc's

  local package
  for package in "$wheel_sources"/*-dev; do library "${package##*/}" headers; done
  library fmtlib with_cmake static -DFMT_{DOC,TEST}=OFF
  library highway with_cmake static -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  library gumbo-parser gumbo_library
  library md4c with_cmake static -DBUILD_MD2HTML_EXECUTABLE=OFF
  library pugixml with_cmake static
  library yaml-cpp with_cmake static -DYAML_CPP_BUILD_{CONTRIB,TESTS,TOOLS}=OFF -DCMAKE_UNITY_BUILD=ON
  library libsamplerate with_cmake static -DLIBSAMPLERATE_EXAMPLES=OFF
  # It asks for libatomic, which it does not use, and which a bare system lacks.
  library mimalloc with_cmake shared -DMI_BUILD_{OBJECT,STATIC,TESTS}=OFF -DMI_INSTALL_TOPLEVEL=ON \
    -DCMAKE_SHARED_LINKER_FLAGS="$LDFLAGS -Wl,--as-needed"
  library libmicrohttpd with_configure --disable-{bauth,curl,dauth,doc,examples,https,tools}
  # JBIG-KIT is under the GPL.
  library tiff with_cmake shared -D{jbig,lerc,libdeflate,cxx}=OFF -Dtiff-{contrib,docs,tests,tools}=OFF \
    -DCMath_LIBRARY="$("$CC" -print-file-name=libm.so)"
  # src/hub/http.cpp finds the certificates.
  library curl with_cmake shared -DHTTP_ONLY=ON -DCURL_USE_OPENSSL=ON -DCURL_CA_{BUNDLE,PATH}=none \
    -DCURL_{BROTLI,ZSTD,USE_LIBPSL,USE_LIBSSH2}=OFF -DUSE_{LIBIDN2,NGHTTP2}=OFF \
    -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DENABLE_CURL_MANUAL=OFF -DCMAKE_UNITY_BUILD=ON
  library qpdf qpdf_library shared -DBUILD_STATIC_LIBS=OFF -DUSE_IMPLICIT_CRYPTO=OFF -DREQUIRE_CRYPTO_NATIVE=ON
}
