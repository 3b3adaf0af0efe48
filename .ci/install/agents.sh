#!/usr/bin/env bash
# The real Claude Code, Codex, OpenCode and Gemini CLIs, which the tests run against a loopback mock.
source .ci/common.sh

npm_tools agents
# Without it on PATH, OpenCode downloads its own.
debian ripgrep
