#!/usr/bin/env bash
# The compilers and linters that test/toolchains/ runs. Go, Rust, Python, a JDK and Maven come with the machine.
source .ci/common.sh

debian php-cli ruby rubocop kotlin gradle make
npm_tools toolchains
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

if [ ! -x "$TOOLS/python-checks/bin/pyright" ]; then
  python3 -m venv "$TOOLS/python-checks"
  "$TOOLS/python-checks/bin/pip" install -q ruff pyflakes mypy pyright
fi

conda_forge dotnet dotnet-sdk
ln -sf "$TOOLS/dotnet/lib/dotnet/dotnet" "$TOOLS/bin/dotnet"

mvn -B -q -f test/tools/toolchains/pom.xml compile
rm -rf test/tools/toolchains/target
