#!/bin/sh
# Installs a release of openclaw on Linux or macOS, after checking it against the release's checksums.
set -eu

usage() {
  cat <<'END'
Usage: sh install.sh [--to FOLDER] [--whatsapp] RELEASE

  RELEASE     the https address, or the folder, that holds checksums.txt and the archives
  --to        where the programs go; the default is ~/.local/bin
  --whatsapp  also install the WhatsApp plugin, which is under the GPL-3.0
END
}

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

platform() {
  case $(uname -s) in
  Linux) system=linux ;;
  Darwin) system=darwin ;;
  *) fail "there is no script for $(uname -s); on Windows, unpack the release's .zip" ;;
  esac
  case $(uname -m) in
  x86_64 | amd64) arch=amd64 ;;
  aarch64 | arm64) arch=arm64 ;;
  armv[678]*) arch=arm ;;
  *) fail "there is no build for $(uname -m); build it from the source" ;;
  esac
}

fetch() {
  case $release in
  *://*) curl --fail --silent --show-error --location --proto-redir =https --connect-timeout 30 --output "$work/$1" "$release/$1" ;;
  *) cp -- "$release/$1" "$work/$1" ;;
  esac || fail "cannot get $1 from $release; nothing was installed"
}

verify() {
  want=$(tr -d '\r' <"$work/checksums.txt" | awk -v name="$1" '$2 == name || $2 == "*" name { print tolower($1) }')
  [ -n "$want" ] || fail "checksums.txt does not list $1; nothing was installed"
  if command -v sha256sum >/dev/null; then got=$(sha256sum <"$work/$1"); else got=$(shasum -a 256 <"$work/$1"); fi
  [ "${got%% *}" = "$want" ] || fail "$1 does not match its checksum; nothing was installed"
}

# unpack NAME PROGRAM... takes programs out of a release's archive.
unpack() {
  archive=$1_${system}_$arch.tar.gz
  shift
  fetch "$archive"
  verify "$archive"
  tar -xzof "$work/$archive" -C "$work" "$@" || fail "cannot unpack $archive; nothing was installed"
  programs="$programs $*"
}

main() {
  release='' to='' whatsapp='' programs=''
  while [ $# -gt 0 ]; do
    case $1 in
    --to) [ $# -gt 1 ] || fail "--to needs a folder"; to=$2; shift ;;
    --whatsapp) whatsapp=yes ;;
    -h | --help) usage; exit ;;
    -*) fail "there is no option $1; see --help" ;;
    *) release=${1%/} ;;
    esac
    shift
  done
  case $release in
  '') usage >&2; exit 2 ;;
  https://*) ;;
  *://*) # The checksums come the same way, so whoever could change an archive could change them.
    printf '%s\n' "$release" | grep -Eq '^http://(127\.0\.0\.1|localhost)(:[0-9]+)?(/|$)' || fail "$release is not an https address" ;;
  esac
  to=${to:-${HOME:?set HOME, or give --to}/.local/bin}
  platform

  # On the disk of the target, so that each program is replaced in one step, also while it runs.
  work=$(mkdir -p -- "$to" && mktemp -d "$to/.openclaw-install.XXXXXX") || fail "cannot write to $to; choose another folder with --to"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM
  fetch checksums.txt
  unpack openclaw openclaw clawctl openclaw-matrix
  [ -z "$whatsapp" ] || unpack openclaw-whatsapp openclaw-whatsapp
  version=$("$work/openclaw" --version) || fail "the program does not run here; nothing was installed"
  for program in $programs; do
    mv -f "$work/$program" "$to/$program"
  done

  echo "Installed $version in $to."
  found=$(command -v openclaw || true)
  if [ -z "$found" ]; then
    echo "Add that folder to your PATH."
  elif ! cmp -s "$found" "$to/openclaw"; then
    echo "Another openclaw comes first on your PATH: $found"
  fi
  echo "Next: openclaw onboard, or after an upgrade: openclaw gateway restart"
}

main "$@" # last, so that a download of this script that is cut short does nothing
