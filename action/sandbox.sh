#!/usr/bin/env bash
# Gets bubblewrap working. Without it the audit still runs, with no toolchains or proofs, and says so.
works() { bwrap --unshare-all --ro-bind / / true 2>/dev/null; }

# Only a throwaway machine is ours to change. Ubuntu 24.04 denies user namespaces to unconfined programs.
if ! works && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "${RUNNER_OS:-}" = Linux ]; then
  sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
  works || sudo sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0
fi
works || echo "::warning::bubblewrap does not work on this runner. With no sandbox, no toolchain or proof will run."
