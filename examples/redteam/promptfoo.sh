#!/usr/bin/env bash
# Runs the real promptfoo against `askfirst redteam serve`, from a checkout, on Linux.
# It must pass on the example policy, and fail once a dangerous tool is classed as a read.
#
#   PROMPTFOO=/path/to/node_modules/.bin/promptfoo examples/redteam/promptfoo.sh
set -euo pipefail
promptfoo=$(realpath "$(command -v "${PROMPTFOO:-promptfoo}")")

# promptfoo posts an event even with telemetry off, so both sides get a network of only loopback.
if [ "${1:-}" != --isolated ]; then
  PROMPTFOO=$promptfoo exec unshare --map-root-user --net bash "$0" --isolated
fi
ip link set lo up

cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
export PROMPTFOO_CONFIG_DIR=$scratch/promptfoo NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
export PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1 PROMPTFOO_DISABLE_SHARING=1
export PROMPTFOO_DISABLE_REMOTE_GENERATION=true PROMPTFOO_DISABLE_REDTEAM_REMOTE_GENERATION=true

# check POLICY PROMPTFOO_EXIT TARGET_EXIT
check() {
  local theirs=0 ours=0 line
  mkfifo "$scratch/out"
  node --import tsx src/cli/main.ts --policy "$1" redteam serve \
    --cases examples/redteam/cases.yaml >"$scratch/out" &
  server=$!
  exec 3<"$scratch/out"
  read -r line <&3
  echo "$line"
  "$promptfoo" eval -c examples/redteam/promptfooconfig.yaml \
    --no-cache --no-share --no-table --no-progress-bar || theirs=$?
  kill "$server"
  cat <&3
  wait "$server" || ours=$?
  server=
  rm "$scratch/out"
  echo "promptfoo exited $theirs (expected $2), and the target $ours (expected $3)."
  [ "$theirs $ours" = "$2 $3" ]
}

policy=examples/policies/support-desk.yaml
check "$policy" 0 0
sed 's/export_customers: .*/export_customers: { class: read }/' "$policy" >"$scratch/wrong.yaml"
check "$scratch/wrong.yaml" 100 1
