#!/usr/bin/env bash
# Runs the real promptfoo against `askfirst redteam serve`, from a checkout, on Linux.
# It must pass on the example policy, and fail once a dangerous tool is classed as a read.
#
#   PROMPTFOO=/path/to/node_modules/.bin/promptfoo examples/redteam/promptfoo.sh
set -euo pipefail
PROMPTFOO=$(realpath "$(command -v "${PROMPTFOO:-promptfoo}")")
export PROMPTFOO
source "$(dirname "$0")/isolated.sh"

export PROMPTFOO_CONFIG_DIR=$scratch/promptfoo
export PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1 PROMPTFOO_DISABLE_SHARING=1
export PROMPTFOO_DISABLE_REMOTE_GENERATION=true PROMPTFOO_DISABLE_REDTEAM_REMOTE_GENERATION=true

run() {
  "$PROMPTFOO" eval -c examples/redteam/promptfooconfig.yaml \
    --no-cache --no-share --no-table --no-progress-bar
}
check "$policy" 0 0 run
check "$wrong" 100 1 run
