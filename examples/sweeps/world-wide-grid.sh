#!/bin/sh
# How many of 200 jobs a cost-minimising broker finishes on the World Wide Grid, by deadline and budget.
# Options are passed on, such as --out DIR or --vary broker.strategy=cost,time.
exec gridwright sweep "$(dirname "$0")/../grid/world-wide-grid.toml" \
  --vary broker.deadline=100..3600:500 --vary broker.budget=5000..22000:1000 --seeds 3 "$@"
