#!/usr/bin/env bash
# Chromium for the HTML report, actionlint for the workflows, and the SARIF schema.
source .ci/common.sh

debian chromium fonts-dejavu-core
conda_forge actionlint actionlint shellcheck
ln -sf "$TOOLS"/actionlint/bin/{actionlint,shellcheck} "$TOOLS/bin/"
npm_tools report
