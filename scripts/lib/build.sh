# shellcheck shell=bash
# Installing packages and building, for scripts/run, scripts/check and the benchmarks.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

build_packages=(gcc libc6-dev make autoconf automake pkg-config liblua5.4-dev libgsl-dev
  libopenblas-dev libncurses-dev libreadline-dev libcsv-dev libjansson-dev libcairo2-dev
  libarchive-dev libexpat1-dev zlib1g-dev fonts-dejavu-core)

# Installs those of the given Debian packages that are missing. Elsewhere, lists them.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Sobolab needs these packages (Debian's names): $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ((EUID == 0)) || command -v sudo >/dev/null; then
    echo "Installing${as_root[*]:+ through sudo}: ${missing[*]}" >&2
    # A broken source of other packages fails the update, and need not stop the installation.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive sh -c 'apt-get update -qq
      apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@" >/dev/null' \
      sh "${missing[@]}" >&2 </dev/null && return
  fi
  echo "Packages are missing, and could not be installed. As root, run:" >&2
  echo "  apt-get update && apt-get install ${missing[*]}" >&2
  return 1
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

# Runs a command once no other build of this checkout is under way.
in_turn() (
  mkdir -p "$root/build" && exec 9>"$root/build/lock" && flock 9 && "$@"
)

configure_and_make() (
  local folder=$1 source
  shift
  mkdir -p "$folder" && cd "$root" && build-aux/list-files || exit
  [[ -x configure && -f Makefile.in ]] || quietly autoreconf --install || exit
  source=$(realpath --relative-to="$folder" "$root") # relative, so that $root may hold spaces
  cd "$folder" || exit
  [[ -f Makefile ]] || quietly "$source/configure" "$@" || exit
  make -s -j"$(nproc)" V=0 program >/dev/null </dev/null
)

# build FOLDER [CONFIGURE ARGUMENT...]: configures once, then makes.
build() {
  in_turn configure_and_make "$@"
}

stamp=$root/build/up-to-date

# A folder is newer too when a file is added to it or removed.
is_up_to_date() {
  [[ -f $stamp && -x $root/build/sobolab && -f $root/build/sobolab.so &&
    -z $(find "$root"/{src,configure.ac,Makefile.am} -newer "$stamp" -print -quit) ]]
}

update_release() {
  ! is_up_to_date || return 0
  install_packages "${build_packages[@]}" || return
  echo "Building Sobolab in build/" >&2
  touch "$stamp.new" && configure_and_make "$root/build" && mv "$stamp.new" "$stamp"
}

# Brings build/sobolab up to date, at the cost of one `find` when it already is.
build_release() {
  is_up_to_date || in_turn update_release
}
