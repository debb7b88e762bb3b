"""Counts the primes below twenty million on a virtual grid. A master hands ranges to whichever worker is free."""

import math
from itertools import compress
from pathlib import Path

import gridwright

LIMIT = 20_000_000
LENGTH = 250_000


def primes_in(numbers: range) -> list[int]:
    is_prime = bytearray([1]) * len(numbers)
    for factor in range(2, math.isqrt(numbers.stop - 1) + 1):
        first = max(factor, -(-numbers.start // factor)) * factor - numbers.start
        is_prime[first::factor] = bytes(len(range(first, len(numbers), factor)))
    return [number for number in compress(numbers, is_prime) if number > 1]


def worker(self: gridwright.Actor) -> None:
    """Works until it is sent None."""
    while (task := self.receive()).payload is not None:
        primes = primes_in(task.payload)
        self.compute(40 * LENGTH)
        self.send(task.sender, primes, bytes=8 * len(primes))


def master(self: gridwright.Actor, hosts: list[str]) -> int:
    starts = range(0, LIMIT, LENGTH)
    tasks = (range(start, start + LENGTH) for start in starts)
    for host in hosts:
        if host != self.host:
            self.post(self.spawn(host, host, worker), next(tasks, None), bytes=16)
    count = 0
    for _ in starts:
        answer = self.receive()
        count += len(answer.payload)
        self.post(answer.sender, next(tasks, None), bytes=16)
    return count


if __name__ == "__main__":
    for network in "lan", "wan":
        grid = gridwright.VirtualGrid(Path(__file__).with_name(f"{network}.toml"))
        run = grid.run(master, grid.hosts)
        print(f"{run.value} primes in {run.summary['makespan']:.6f} s, with {run.summary['messages']} messages")
