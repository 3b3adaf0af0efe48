#!/usr/bin/env bash
# Playwright's test runner and a browser, for the matrix of examples/widget.
source .ci/common.sh

debian chromium fonts-dejavu-core
npm_tools playwright
