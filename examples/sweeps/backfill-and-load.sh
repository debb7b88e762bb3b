#!/bin/sh
# What backfilling is worth as a machine fills up. Options are passed on, such as --out DIR.
exec gridwright sweep "$(dirname "$0")/../cluster.swf" \
  --vary workload.load=0.8..1.3:0.1 --vary scheduler.policy=fcfs,easy,conservative \
  --seeds 10 --minimize mean_bounded_slowdown "$@"
