# Sourced by the installers in .ci/install/, which run from the repository's root and can be run again.
set -euo pipefail

# Tests put $TOOLS/bin first on PATH.
TOOLS="$PWD/.tools"
mkdir -p "$TOOLS/bin"

# debian <package>…
debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=""
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get -o DPkg::Lock::Timeout=600 update -qq
  DEBIAN_FRONTEND=noninteractive $sudo apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_forge <folder under $TOOLS> <package>…
conda_forge() {
  local prefix="$TOOLS/$1"
  shift
  [ -d "$prefix/conda-meta" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$@"
}

# npm_tools <group>: installs test/tools/<group>/package.json, which is too heavy for every clone.
npm_tools() {
  # Not `npm ci`, which refuses a lock file that lacks another platform's optional binary.
  npm install --no-save --prefix "test/tools/$1"
}
