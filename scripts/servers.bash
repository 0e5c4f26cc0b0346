# Background servers for control-plane and real-node. Each has NAME.log and NAME.pid in $CLUSTER_DIR.

keepers=()

# serve PROGRAM ARGUMENTS...: runs it, and again whenever it ends.
serve() {
  (
    trap 'kill -KILL "$server"; wait; exit' TERM
    while :; do
      "$@" >>"$CLUSTER_DIR/$1.log" 2>&1 &
      server=$!
      echo "$server" >"$CLUSTER_DIR/$1.pid"
      wait "$server" || sleep 0.5
    done
  ) </dev/null >/dev/null 2>&1 &
  keepers+=($!)
}

stop_servers() {
  kill "${keepers[@]}" 2>/dev/null || true
  wait
}

# await SERVER COMMAND...: returns once the command succeeds; fails with the server's log if it never does.
await() {
  local server=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "$server did not come up:" >&2
      tail -n 20 "$CLUSTER_DIR/$server.log" >&2
      return 1
    fi
    sleep 0.5
  done
}
