# Read by bash before the examples of a page. Any command that fails, and any HTTP error, fails the page.
set -eo pipefail
echo fail-with-body > ~/.curlrc

# For curl. They are not exported, so the `orbit` command finds the owner's key by itself.
ORBIT_URL=$(cat ~/.orbit/server.url) ORBIT_KEY=$AGENT_KEY

# Runs a program that never ends until it prints the words in $1, and then stops it, as a reader would with Ctrl-C.
until_it_says() {
  local words=$1 log deadline=$((SECONDS + 120)); shift
  log=$(mktemp ~/log.XXXXXX)
  "$@" > "$log" 2>&1 &
  until grep -qi "$words" "$log"; do
    kill -0 $! && [ $SECONDS -lt $deadline ] || { cat "$log"; kill $!; return 1; }
    sleep 0.1
  done
  kill $!
  wait $! || true
}

orbit() {
  if [ "$1" = serve ]; then
    # The test's own server holds ~/.orbit.
    until_it_says "is running at" env ORBIT_HOME="${ORBIT_HOME:-$HOME/second}" orbit "$@" --port 0
  else
    command orbit "$@"
  fi
}

orbit-mac() {
  if [ "$1" = run ]; then
    until_it_says "Ready: serving" env ORBIT_KEY="$MAC_KEY" orbit-mac "$@"
  else
    command orbit-mac "$@"
  fi
}
