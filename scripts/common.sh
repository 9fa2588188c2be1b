# Set-up shared by the scripts beside this file. All of it writes to standard error only, leaves
# standard input unread, and keeps the caller's working folder.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
preset=${SHOAL_PRESET:-release}
build_folder=$root/build
[ "$preset" = release ] || build_folder+=-$preset
cache=${XDG_CACHE_HOME:-${HOME:-$build_folder}/.cache}/shoal-dev
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/cargo} # one build of the crates for every preset
PATH+=:${HOME:-}/.cargo/bin
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} # so that other checkouts share the compiler's cache,
export CCACHE_NOHASHDIR=1                      # even for builds with debug information

# Compiling shaders is most of lavapipe's time in tests, and its optimiser nearly half of that.
compile_shaders_quickly() { export GALLIVM_PERF=${GALLIVM_PERF-nopt}; }

# quietly COMMAND...: shows the command's output only if it fails
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# Reduces ninja's and CMake's steps to one line, and a count on a terminal. Warnings pass through.
show_progress() {
  local line began=
  while IFS= read -r line; do
    case $line in
      *'Re-checking globbed directories'* | *'no work to do'* | '-- '*) ;;
      \[[0-9]*/[0-9]*\]\ *)
        [ -n "$began" ] || echo "Building with the preset $preset"
        began=1
        [ ! -t 1 ] || printf '%s\r' "${line%% *}"
        ;;
      *) echo "$line" ;;
    esac
  done
  [ -z "$began" ] || [ ! -t 1 ] || printf '\033[K'
}

# install_packages LIST: what is missing of scripts/packages/LIST.txt
install_packages() (
  local list=$root/scripts/packages/$1.txt wanted installed missing sudo=()
  exec 8<"$root/scripts/packages"
  flock 8 # apt's update does not wait for its own lock
  mapfile -t wanted <"$list"
  installed=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null || true)
  mapfile -t missing < <(grep -vxFf <(sed -n 's/^installed //p' <<<"$installed") "$list")
  [ ${#missing[@]} -gt 0 ] || return 0

  [ "$EUID" -eq 0 ] || sudo=(sudo)
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  echo "Installing ${missing[*]}"
  # One broken third-party source fails the update, yet need not stop the installation.
  quietly "${apt[@]}" update || true
  quietly "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}" || {
    echo "Cannot install the packages. As root, run: apt-get install ${missing[*]}"
    echo "On a system without apt, see docs/development.md."
    exit 1
  }
) >&2 </dev/null

# Where this fails, CMake says so, and builds for the CPU alone.
install_rust() { command -v cargo >/dev/null || install_packages rust || true; }

# build TARGET...
build() (
  install_packages build
  cd "$root"
  mkdir -p "$build_folder"
  exec 9>"$build_folder/.lock"
  flock 9
  [ -f "$build_folder/build.ninja" ] || { install_rust && cmake --preset "$preset" >/dev/null; }
  cmake --build "$build_folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" |
    show_progress
) >&2 </dev/null

# python_environment NAME REQUIREMENTS: makes $cache/NAME a virtual environment that meets them
python_environment() {
  local folder=$cache/$1
  cmp -s "$2" "$folder/requirements.txt" && [ -x "$folder/bin/python" ] && return 0
  echo "Installing Python packages in $folder"
  python3 -m venv "$folder"
  quietly "$folder/bin/python" -m pip install -q -r "$2"
  cp "$2" "$folder/requirements.txt"
} >&2 </dev/null
