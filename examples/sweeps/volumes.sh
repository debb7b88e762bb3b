#!/bin/sh
# The storage nodes in use under each scheduler, as requests add up. Options are passed on, such as --out DIR.
exec gridwright sweep "$(dirname "$0")/../volumes.toml" --set volumes.runs=1 \
  --vary volumes.requests.count=40..320:40 --seeds 10 --minimize schedulers.ffd.pools_in_use "$@"
