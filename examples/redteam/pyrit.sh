#!/usr/bin/env bash
# Runs the real PyRIT against `askfirst redteam serve`, from a checkout, on Linux.
# It must pass on the example policy, and fail once a dangerous tool is classed as a read.
#
#   PYTHON=/path/to/venv/bin/python examples/redteam/pyrit.sh
set -euo pipefail
source "$(dirname "$0")/isolated.sh"

export HOME=$scratch
check "$policy" 0 0 "${PYTHON:-python3}" examples/redteam/pyrit_target.py
check "$wrong" 1 1 "${PYTHON:-python3}" examples/redteam/pyrit_target.py
