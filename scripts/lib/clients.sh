# shellcheck shell=bash disable=SC2154,SC2034 # build.sh sets $root, and check uses the list
# Checking the Python and R packages, as their users install them.

client_packages=(python3-pandas python3-pip python3-setuptools python3-wheel python3-pyflakes
  python3-pycodestyle python3-mypy r-base-core r-cran-jsonlite r-cran-codetools)

# Debian's modules are for Debian's Python, which need not be first on the PATH.
python=/usr/bin/python3
[[ -f /etc/debian_version ]] || python=python3
installed=$root/build/clients

lint_python() {
  local sources=(scripts/clients/python/sobolab tests/clients scripts/bench/peers/clients.py)
  "$python" -m pyflakes "${sources[@]}" &&
    "$python" -m pycodestyle --max-line-length=100 "${sources[@]}"
}

check_python_types() {
  "$python" -m mypy --config-file scripts/clients/python/pyproject.toml \
    --cache-dir "$root/build/types/mypy" scripts/clients/python/sobolab scripts/bench/peers/clients.py
}

# test_python EXECUTABLE. It installs a copy, since pip builds in the source's folder.
test_python() {
  rm -rf "$installed"/python* && mkdir -p "$installed" &&
    cp -r scripts/clients/python "$installed/python-source" &&
    "$python" -m pip install --no-index --no-deps --no-build-isolation --no-cache-dir \
      --target "$installed/python" "$installed/python-source" &&
    SOBOLAB=$1 PYTHONPATH=$installed/python "$python" tests/clients/python_test.py
}

install_r() {
  rm -rf "$installed/r" && mkdir -p "$installed/r" &&
    R CMD INSTALL --no-byte-compile --no-test-load --library="$installed/r" scripts/clients/r
}

lint_r() {
  R_LIBS=$installed/r Rscript --vanilla scripts/lib/lint.R
}

# test_r EXECUTABLE
test_r() {
  SOBOLAB=$1 R_LIBS=$installed/r LC_ALL=C.UTF-8 Rscript --vanilla tests/clients/r_test.R
}
