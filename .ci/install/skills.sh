#!/usr/bin/env bash
# The Agent Skills format's reference validator.
source .ci/common.sh

if [ ! -x "$TOOLS/skills-ref/bin/agentskills" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
  python3 -m venv "$TOOLS/skills-ref"
  "$TOOLS/skills-ref/bin/pip" install -q skills-ref==0.1.1
fi
ln -sf "$TOOLS/skills-ref/bin/agentskills" "$TOOLS/bin/agentskills"
