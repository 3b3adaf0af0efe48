#!/usr/bin/env bash
# A real Temporal server, which the fleet's tests start on loopback.
source .ci/common.sh

conda_forge temporal temporalio-cli=1.7
ln -sf "$TOOLS/temporal/bin/temporal" "$TOOLS/bin/temporal"
