# shellcheck shell=bash
# Gets the programs that the checks need and that the sandbox does not install itself.

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM: installs the distribution's package of that name if the program is missing.
need() {
  command -v "$1" >/dev/null && return
  as_root apt-get update -qq
  as_root apt-get install -y -qq --no-install-recommends "$1"
}

# Unpacked and not installed, since the package would start a server on every interface.
need_prometheus() {
  local directory=${XDG_CACHE_HOME:-$HOME/.cache}/berth/prometheus packages=(prometheus) package
  PATH=$PATH:$directory/usr/bin
  hash prometheus promtool 2>/dev/null && return
  as_root apt-get update -qq
  # Later releases have promtool in a package of its own.
  if apt-cache show promtool 2>/dev/null | grep '^Package:' >/dev/null; then packages+=(promtool); fi
  mkdir -p "$directory"
  (cd "$directory" && apt-get download -qq "${packages[@]}")
  for package in "$directory"/*.deb; do
    dpkg-deb --extract "$package" "$directory"
    rm "$package"
  done
}

# need_from_conda_forge PROGRAM PACKAGE: installs the package under the cache if the program is missing.
need_from_conda_forge() {
  local directory=${XDG_CACHE_HOME:-$HOME/.cache}/berth/$2 installer
  PATH=$PATH:$directory/bin
  command -v "$1" >/dev/null && return
  for installer in micromamba mamba conda; do
    command -v "$installer" >/dev/null || continue
    "$installer" create --yes --quiet --prefix "$directory" --override-channels --channel conda-forge "$2" >&2
    return
  done
  echo "$1 was not found. Install it, or one of micromamba, mamba and conda." >&2
  return 1
}

lint_workflows() {
  need_from_conda_forge actionlint actionlint
  actionlint .github/workflows/*.yml
}

need_test_programs() {
  need chromium
  need_prometheus
}
