# Tools from conda-forge and sources from Debian, for the wheel and the npm package. Source
# common.sh first.

# conda_package FOLDER ADVICE PACKAGE...: installs conda-forge's packages in $cache/FOLDER, once
conda_package() {
  local folder=$cache/$1 advice=$2
  [ ! -d "$folder/conda-meta" ] || return 0
  command -v micromamba >/dev/null || { echo "$advice, or install micromamba." && exit 1; }
  echo "Installing ${*:3} in $folder"
  quietly micromamba create -y -p "$folder" -c conda-forge "${@:3}" || { rm -rf "$folder" && exit 1; }
} >&2 </dev/null

# fetch_sources LIST
#
# Unpacks each NAME/RELEASE of packages/LIST.txt in $cache/LIST/NAME. It reads Debian's archive
# through a list of its own, so that the system's packages stay as they are. Names that end in -dev
# or -data are binary packages, and all others are sources.
fetch_sources() (
  local sources=$cache/$1 entry name wanted=()
  while read -r entry; do
    [ -d "$sources/${entry%/*}" ] || wanted+=("$entry")
  done <"$root/scripts/packages/$1.txt"
  [ ${#wanted[@]} -gt 0 ] || return 0

  local mirror=${SHOAL_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [ -n "$mirror" ] || {
    echo "This build takes its libraries' sources from Debian: set SHOAL_DEBIAN_MIRROR to a mirror's URL."
    exit 1
  }
  echo "Fetching ${wanted[*]}"
  local work=$sources/apt
  rm -rf "$work" && mkdir -p "$work/lists/partial" && cd "$work"
  local signed="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror"
  printf '%s main\n' {deb,deb-src}" $signed "{bookworm,trixie} >sources.list
  local apt=(apt-get -q -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
  quietly "${apt[@]}" update
  for entry in "${wanted[@]}"; do
    name=${entry%/*}
    case $name in
      *-dev | *-data)
        quietly "${apt[@]}" download "$entry"
        dpkg-deb --raw-extract "$name"_*.deb "$name"
        # Of data, only the folder of that name is wanted.
        if [[ $name = *-data ]]; then mv "$name"/usr/lib/*/"$name" "$sources"; else mv "$name" "$sources"; fi
        ;;
      *)
        quietly "${apt[@]}" source --only-source "$entry"
        mv "$name"-*/ "$sources/$name"
        ;;
    esac
  done
  rm -rf "$work"
) >&2 </dev/null
