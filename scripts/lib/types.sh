# shellcheck shell=bash disable=SC2154 # build.sh sets $root
# Type-checking Lua with lua-language-server. Undefined globals are left to luacheck.

type_checker_version=3.17.1
PATH=$PATH:$root/build/tools/bin

has_type_checker() {
  command -v lua-language-server >/dev/null
}

# From conda-forge, into build/tools.
install_type_checker() {
  has_type_checker || quietly micromamba create --yes --prefix "$root/build/tools" \
    --override-channels --channel conda-forge "lua-language-server=$type_checker_version"
}

# Prints the faults outside the files of untyped.txt, which hold code from before this check.
check_types() {
  local report faults
  report=$(lua-language-server --check "$root" --checklevel Warning \
    --logpath "$root/build/types/log" --metapath "$root/build/types/meta" |
    tr '\r' '\n' | sed 's/\x1b\[[0-9;]*m//g') || true
  if ! grep -q '^Diagnosis complete' <<<"$report"; then
    printf '%s\n' "$report"
    return 1
  fi
  faults=$(awk -F: 'NR == FNR { exempt[$0]; next }
    /^[^ ]+\.lua:[0-9]+:[0-9]+ / && !($1 in exempt)' "$root/scripts/lib/untyped.txt" - <<<"$report")
  printf '%s' "$faults"
  [[ -z $faults ]]
}
