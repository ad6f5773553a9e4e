# Shared by the scripts in this folder: where things are, and how to install what is missing.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TENURE_BUILD_DIR:-$root/build}
cache=${TENURE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tenure}

build_packages=(g++ cmake ninja-build pkg-config libblas-dev libelf-dev libdw-dev libffi-dev
  libfmt-dev libexpected-dev libcli11-dev liblz4-dev libmsgpack-cxx-dev libxxhash-dev libzstd-dev
  nlohmann-json3-dev)

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

refresh_package_lists() {
  [[ -n ${package_lists_are_fresh:-} ]] || as_root apt-get update -qq
  package_lists_are_fresh=yes
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  refresh_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Configures the build folder with the given CMake options, and builds it.
build_tenure() {
  local generator=()
  [[ -e $build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@"
  cmake --build "$build" --parallel "$(nproc)"
}

# Configures a build for a checker beside the ordinary one, and makes it $build. It is not
# optimised, which halves the time to compile it.
configure_variant() {
  build=$build-$1
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DTENURE_BUILD_TESTS=ON \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-g1 "${@:2}"
}

plugin_driver=$build/test/guarantees/plugin_driver

# Runs a command that calls the plugins directly, with two software GPUs of each vendor.
drive() {
  TENURE_SIM_DEVICES=2 "$build/bin/tenure" run --runtime stock --sim nvidia --sim amd -- "$@"
}
