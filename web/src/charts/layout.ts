export interface Point {
  x: number;
  y: number;
}

/** How many edges lie between any two vertices. Parts that are not joined count as a little further than the furthest. */
function distancesOf(count: number, edges: [number, number][]): number[][] {
  const neighbours = Array.from({ length: count }, (): number[] => []);
  for (const [a, b] of edges) {
    neighbours[a]?.push(b);
    neighbours[b]?.push(a);
  }
  const reached = neighbours.map((_, start) => {
    const steps = new Map([[start, 0]]);
    for (const [vertex, length] of steps) {
      for (const next of neighbours[vertex] ?? []) if (!steps.has(next)) steps.set(next, length + 1);
    }
    return steps;
  });
  const apart = 1 + Math.max(...reached.map((steps) => Math.max(...steps.values())));
  return reached.map((steps) => neighbours.map((_, vertex) => steps.get(vertex) ?? apart));
}

/** Places vertices as far apart as they are in the graph (stress majorisation), with the longest path running across. */
export function layOut(count: number, edges: [number, number][]): Point[] {
  const distances = distancesOf(count, edges);
  const furthestFrom = (lengths: number[] = []): number[] => distances[lengths.indexOf(Math.max(...lengths))] ?? [];
  const left = furthestFrom(distances[0]);
  const right = furthestFrom(left);
  const points = left.map((length, i) => ({ x: (length - (right[i] ?? 0)) / 2, y: Math.sin(2.4 * i) }));
  for (let round = 0; round < Math.min(200, 2e7 / count ** 2); ++round) {
    points.forEach((point, i) => {
      const sum = { x: 0, y: 0, weight: 0 };
      points.forEach((other, j) => {
        const wanted = distances[i]?.[j] ?? 0;
        if (wanted === 0) return;
        const stretch = wanted / (Math.hypot(point.x - other.x, point.y - other.y) || 1);
        sum.x += (other.x + stretch * (point.x - other.x)) / wanted ** 2;
        sum.y += (other.y + stretch * (point.y - other.y)) / wanted ** 2;
        sum.weight += 1 / wanted ** 2;
      });
      if (sum.weight > 0) Object.assign(point, { x: sum.x / sum.weight, y: sum.y / sum.weight });
    });
  }
  return points;
}
