#!/bin/sh
# Usage: notices.sh FILE PROGRAM...
# Writes the licence of every module that these programs of cmd/ link, on any system. A module without one is an error.
set -eu
file=$1
shift
mkdir -p "$(dirname "$file")"

modules=$(for system in linux darwin windows; do
  (cd cmd && for program; do
    CGO_ENABLED=0 GOOS=$system go list -deps -tags stdjson,goolm -f '{{with .Module}}{{.Path}}@{{or .Version "this-release"}} {{.Dir}}{{end}}' "./$program" || exit
  done) || exit
done)

{
  echo "go@$(go env GOVERSION) $(go env GOROOT)"
  echo "$modules" | LC_ALL=C sort -u
} | while read -r module dir; do
  texts=$(find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'unlicense*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' | LC_ALL=C sort)
  if [ -z "$texts" ]; then
    echo "$module has no licence file" >&2
    exit 1
  fi
  printf '\n==== %s\n\n' "$module"
  echo "$texts" | while read -r text; do cat "$text"; done
done >"$file"
