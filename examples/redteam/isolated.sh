# Sourced by the scripts beside it. Runs the rest in a network of only loopback, from the checkout,
# since these tools reach out even with telemetry off.
if [ "${1:-}" != --isolated ]; then
  exec unshare --map-root-user --net bash "$0" --isolated
fi
ip link set lo up

cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1

policy=examples/policies/support-desk.yaml
wrong=$scratch/wrong.yaml
sed 's/export_customers: .*/export_customers: { class: read }/' "$policy" >"$wrong"

# check POLICY THEIR_EXIT TARGET_EXIT COMMAND…
check() {
  local theirs=0 ours=0 line
  mkfifo "$scratch/out"
  node --import tsx src/cli/main.ts --policy "$1" redteam serve \
    --cases examples/redteam/cases.yaml >"$scratch/out" &
  server=$!
  exec 3<"$scratch/out"
  read -r line <&3
  echo "$line"
  "${@:4}" || theirs=$?
  kill "$server"
  cat <&3
  wait "$server" || ours=$?
  server=
  rm "$scratch/out"
  echo "The tool exited $theirs (expected $2), and the target $ours (expected $3)."
  [ "$theirs $ours" = "$2 $3" ]
}
