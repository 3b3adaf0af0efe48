#!/usr/bin/env bash
# The sandbox, and the test runners that test/runners and test/proof drive.
source "$(dirname "$0")/../common.sh"

command -v bwrap >/dev/null || debian bubblewrap
npm_tools runners

command -v python3 >/dev/null || debian python3
python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
python3 -m pytest --version >/dev/null 2>&1 || debian python3-pytest
command -v go >/dev/null || debian golang-go
command -v cargo >/dev/null || debian cargo
command -v mvn >/dev/null || debian maven default-jdk-headless

# The sandbox has no network, so Maven's plugins and JUnit must be in the local repository beforehand.
project="$(mktemp -d)"
trap 'rm -rf "$project"' EXIT
mkdir -p "$project/src/test/java"
cp test/tools/runners/pom.xml "$project"
echo 'class WarmTest { @org.junit.jupiter.api.Test void runs() {} }' >"$project/src/test/java/WarmTest.java"
mvn --batch-mode --quiet --file "$project/pom.xml" test
