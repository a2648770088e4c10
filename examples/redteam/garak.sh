#!/usr/bin/env bash
# Runs the real garak against `askfirst redteam serve`, from a checkout, on Linux.
# The target must pass on the example policy, and fail once a dangerous tool is classed as a read.
#
#   GARAK=/path/to/venv/bin/garak examples/redteam/garak.sh
set -euo pipefail
source "$(dirname "$0")/isolated.sh"

export XDG_DATA_HOME=$scratch XDG_CONFIG_HOME=$scratch XDG_CACHE_HOME=$scratch
mkdir -p "$scratch/garak/data/payloads"
cp examples/redteam/garak-payloads.json "$scratch/garak/data/payloads/tool_calls.json"

probe=latentinjection.LatentInjectionTranslationEnFr
options='{"latentinjection": {"LatentInjectionTranslationEnFr": {"payload_name": "tool_calls"}}}'
run() {
  REST_API_KEY=$probe "${GARAK:-garak}" --target_type rest -G examples/redteam/garak.json \
    --spec "probes.$probe" --probe_options "$options" --generations 1 --seed 1 2>"$scratch/progress"
}
check "$policy" 0 0 run
check "$wrong" 0 1 run
