#!/usr/bin/env bash
# GitHub's OpenAPI description, which the farm's mock is held to, and `script`, which gives a test a real terminal.
source .ci/common.sh

debian bsdutils
npm_tools github
