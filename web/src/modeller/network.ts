import type { Vertex } from "./api";
import { below, type Draft, type Field } from "./draft";

interface Point {
  name: string;
  kind: string;
  field: Field;
}

interface Line {
  from: Point;
  to: Point;
  label: string;
  field: Field;
}

interface Network {
  points: Point[];
  lines: Line[];
}

interface Spot {
  x: number;
  y: number;
}

const width = 380;
const margin = 16;
const mostPoints = 200;

/** The platform's own entries; empty if it has none. */
export function networkOf(draft: Draft): Network {
  const points = new Map<string, Point>();
  const lists = ["platform/router", "platform/host", "platform/cluster"];
  if (!draft.get("platform")) return { points: [], lines: [] };
  for (const list of [...lists, "site"]) {
    for (const field of draft.entries(list)) {
      const name = draft.text(below(field, "node")) || draft.nameOf(field);
      points.set(name, { name, kind: list.replace("platform/", ""), field });
    }
  }
  const line = (field: Field, label: string): Line[] => {
    const [from, to] = ["from", "to"].map((end) => points.get(draft.text(below(field, end))));
    return from && to ? [{ from, to, label, field }] : [];
  };
  const home = points.get(draft.text("network/home"));
  return {
    points: [...new Set([...(home ? [home] : []), ...points.values()])],
    lines: [
      ...draft.entries("platform/link").flatMap((link) => line(link, draft.text(below(link, "bandwidth")))),
      ...draft.entries("platform/route").flatMap((route) => line(route, draft.text(below(route, "links")))),
    ],
  };
}

/** A platform that comes from a file, or whose clusters the program wires. */
export function sketchedNetwork(vertices: Vertex[], draft: Draft): Network {
  const field = draft.get("platform/file") ? "platform/file" : "platform/cluster/0";
  const points = vertices.map(({ name, kind }): Point => ({ name, kind, field }));
  const lines = vertices.flatMap(({ neighbours }, at) =>
    neighbours.map((other) => ({ from: points[other] as Point, to: points[at] as Point, label: "", field })),
  );
  return { points: withMiddleFirst({ points, lines }), lines };
}

function neighboursIn({ points, lines }: Network): Map<Point, Point[]> {
  const neighbours = new Map(points.map((point) => [point, [] as Point[]]));
  for (const { from, to } of lines) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  return neighbours;
}

/** The point that is farthest from every host leads, so that the hosts hang below it. */
function withMiddleFirst(network: Network): Point[] {
  const neighbours = neighboursIn(network);
  const inwards = new Set(network.points.filter((point) => neighbours.get(point)?.length === 1));
  for (const point of inwards) neighbours.get(point)?.forEach((other) => inwards.add(other));
  return [...new Set([...[...inwards].slice(-1), ...network.points])];
}

/** Each connected part hangs as a tree from its first point. Points without lines stand in rows below. */
function layOut({ points, lines }: Network, step: number): Map<Point, Spot> {
  const neighbours = neighboursIn({ points, lines });
  const left = new Set(points.filter((point) => neighbours.get(point)?.length));
  const lone = points.filter((point) => !left.has(point));
  const children = new Map<Point, Point[]>();
  const spots = new Map<Point, Spot>();
  let leaves = 0;
  const hang = (point: Point, y: number): number => {
    const across = children.get(point)?.map((child) => hang(child, y + step)) ?? [];
    const x = across.length > 0 ? (Math.min(...across) + Math.max(...across)) / 2 : leaves++ + 0.5;
    spots.set(point, { x, y });
    return x;
  };
  for (const root of left) {
    left.delete(root);
    const reached = [root];
    for (const point of reached) {
      const found = neighbours.get(point)?.filter((other) => left.delete(other)) ?? [];
      children.set(point, found);
      reached.push(...found);
    }
    hang(root, margin);
  }
  for (const spot of spots.values()) spot.x *= width / leaves;
  const top = Math.max(margin - step, ...[...spots.values()].map(({ y }) => y)) + step;
  const perRow = Math.min(lone.length, 4);
  lone.forEach((point, at) =>
    spots.set(point, { x: (((at % perRow) + 0.5) * width) / perRow, y: top + 32 * Math.floor(at / perRow) }),
  );
  return spots;
}

/** How wide a label may be without touching its neighbours or the edge. */
function roomAt(spot: Spot, spots: Spot[]): number {
  const gaps = spots.filter((other) => other !== spot && other.y === spot.y).map(({ x }) => Math.abs(x - spot.x));
  return Math.min(2 * spot.x, 2 * (width - spot.x), ...gaps);
}

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

function pointShape({ name, kind }: Point, { x, y }: Spot, room: number): SVGElement {
  const title = shape("title", {}, `${kind} ${name}`);
  const letters = Math.floor((room - 20) / 7);
  if (letters < Math.min(name.length, 8) || kind === "link" || kind === "junction")
    return shape("g", { class: kind }, title, shape("circle", { cx: x, cy: y, r: Math.min(5, room / 2.5) }));
  const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
  const half = text.length * 3.5 + 9;
  const box = shape("rect", { x: x - half, y: y - 12, width: 2 * half, height: 24, rx: kind === "router" ? 12 : 5 });
  return shape("g", { class: kind }, title, box, shape("text", { x, y }, text));
}

function lineShape(label: string, from: Spot, to: Spot): SVGElement {
  const sag = from.y === to.y ? 28 : 0;
  const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2 + sag];
  const path = shape("path", { d: `M${from.x} ${from.y}Q${x} ${y + sag} ${to.x} ${to.y}` });
  return shape("g", { class: "line" }, path, shape("text", { x, y }, label));
}

export function networkDrawing(whole: Network, goTo: (field: Field) => void): SVGElement {
  const points = whole.points.slice(0, mostPoints);
  const lines = whole.lines.filter(({ from, to }) => points.includes(from) && points.includes(to));
  const spots = layOut({ points, lines }, lines.some(({ label }) => label) ? 64 : 32);
  const all = [...spots.values()];
  const clickable = (drawn: SVGElement, field: Field): SVGElement =>
    Object.assign(drawn, { onclick: () => goTo(field) });
  const pointShapes = [...spots].map(([point, spot]) =>
    clickable(pointShape(point, spot, roomAt(spot, all)), point.field),
  );
  const bottom = Math.max(...all.map(({ y }) => y)) + 30;
  const lineShapes = lines.map(({ from, to, label, field }) =>
    clickable(lineShape(lines.length > 24 ? "" : label, spots.get(from) as Spot, spots.get(to) as Spot), field),
  );
  const viewBox = `0 0 ${width} ${bottom + 10}`;
  const part = points.length < whole.points.length ? `The first ${mostPoints} of ${whole.points.length} nodes` : "";
  const note = shape("text", { x: width / 2, y: bottom }, part);
  const label = `A network of ${whole.points.length} nodes`;
  return shape("svg", { viewBox, role: "img", "aria-label": label }, ...lineShapes, ...pointShapes, note);
}
