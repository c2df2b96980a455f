# shellcheck shell=bash
# Installing packages and building, for scripts/run, scripts/check and the benchmarks.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

build_packages=(gcc libc6-dev make autoconf automake pkg-config liblua5.4-dev libgsl-dev
  libopenblas-dev libncurses-dev libreadline-dev libcsv-dev libjansson-dev libcairo2-dev
  fonts-dejavu-core)

# Installs those of the given Debian packages that are missing. Elsewhere, lists them.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Sobolab needs these packages (Debian's names): $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

# build FOLDER [CONFIGURE ARGUMENT...]: configures once, then makes.
build() (
  local folder=$1
  shift
  mkdir -p "$root/build" "$folder"
  exec 9>"$root/build/lock"
  flock 9
  cd "$root" || exit
  build-aux/list-files || exit
  [[ -x configure ]] || quietly autoreconf --install || exit
  local source
  source=$(realpath --relative-to="$folder" "$root")
  cd "$folder" || exit
  [[ -f Makefile ]] || quietly "$source/configure" "$@" || exit
  make -s -j"$(nproc)" V=0 >/dev/null </dev/null
)

# Brings build/sobolab up to date, at the cost of one `find` when it already is.
build_release() {
  local stamp=$root/build/up-to-date
  if [[ -f $stamp && -x $root/build/sobolab ]]; then
    [[ -n $(find "$root"/{src,configure.ac,Makefile.am} -newer "$stamp" -print -quit) ]] || return 0
  fi
  install_packages "${build_packages[@]}"
  echo "Building Sobolab in build/" >&2
  mkdir -p "$root/build"
  touch "$stamp.$$"
  build "$root/build" || {
    rm "$stamp.$$"
    return 1
  }
  mv "$stamp.$$" "$stamp"
}
