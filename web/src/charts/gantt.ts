import type { CustomSeriesOption, EChartsOption } from "echarts";

import type { Data } from "../page";
import { type Look, type Window, describe, frame, tooltip, valueAxis, zoom } from "./frame";

interface Box {
  row: number;
  start: number;
  end: number;
  low: number;
  high: number;
  group: string;
}

/** More would be smaller than a pixel, and slow. Zooming in brings out the rest. */
const mostBoxesInView = 2500;
const mostLabelled = 200;
const others = "(others)";

/** A row is its ranges of the vertical axis, as in "0-3 8", what to colour it by, its start, its end, its name and its details. */
function boxesOf({ rows }: Data): Box[] {
  return rows.flatMap(([ranges, group, start, end], row) =>
    String(ranges)
      .split(" ")
      .map((range) => {
        const [low = 0, last = low] = range.split("-").map(Number);
        return { row, start: Number(start), end: Number(end), low, high: last + 1, group: String(group ?? others) };
      }),
  );
}

const area = (box: Box): number => (box.end - box.start) * (box.high - box.low);

function largestGroups(boxes: Box[], count: number): string[] {
  const areas = new Map<string, number>();
  for (const box of boxes) areas.set(box.group, (areas.get(box.group) ?? 0) + area(box));
  areas.delete(others);
  return [...areas]
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([group]) => group);
}

/** A long schedule opens on its middle, close enough to tell its jobs apart. */
export function firstWindow({ rows }: Data): Window {
  const half = 50 * Math.min(1, mostBoxesInView / 4 / rows.length);
  return [50 - half, 50 + half];
}

export function gantt(data: Data, look: Look, window: Window): EChartsOption {
  const { colors } = look;
  const all = boxesOf(data);
  const first = all.reduce((least, box) => Math.min(least, box.start), Infinity);
  const last = all.reduce((most, box) => Math.max(most, box.end), first);
  const top = all.reduce((most, box) => Math.max(most, box.high), (data.bands?.at(-1)?.from ?? 0) + 1);
  const [from = first, to = last] = window.map((percent) => first + ((last - first) * percent) / 100);
  const shown = all
    .filter((box) => box.end >= from && box.start <= to)
    .sort((a, b) => area(b) - area(a))
    .slice(0, mostBoxesInView);

  const x = valueAxis("Time", "time", [first, last], look, false);
  const y = valueAxis(data.axis ?? "", "count", [top], look, false);
  const groups = largestGroups(all, colors.series.length - 1);
  const nameOf = (box: Box): string => (groups.includes(box.group) ? box.group : others);
  const names = all.some((box) => nameOf(box) === others) ? [...groups, others] : groups;
  const series = names.map((name, position): CustomSeriesOption => {
    const fill = name === others ? colors.reference : colors.series[position];
    return {
      type: "custom",
      name,
      color: fill,
      clip: true,
      progressive: 0,
      encode: { x: [0, 1], y: [2, 3] },
      data: shown
        .filter((box) => nameOf(box) === name)
        .map((box) => [x.place(box.start), x.place(box.end), box.low, box.high, box.row]),
      renderItem: (_, api) => {
        const [left = 0, bottom = 0] = api.coord([api.value(0), api.value(2)]);
        const [right = 0, upper = 0] = api.coord([api.value(1), api.value(3)]);
        const shape = { x: left, y: upper, width: Math.max(right - left, 0.5), height: Math.max(bottom - upper, 0.5) };
        const lineWidth = Math.min(shape.width, shape.height) > 3 ? 0.6 : 0;
        const box = { type: "rect", shape, style: { fill, stroke: colors.surface, lineWidth } } as const;
        const text = String(data.rows[Number(api.value(4))]?.[4] ?? "");
        if (shown.length > mostLabelled || shape.height < 16 || shape.width < 8 * text.length + 6) return box;
        return {
          ...box,
          textContent: { type: "text", style: { text, fontSize: 11 } },
          textConfig: { position: "inside" },
        };
      },
    };
  });

  const bands = new Map(
    data.bands?.map((band, i, every) => [(band.from + (every[i + 1]?.from ?? top)) / 2, band.name]),
  );
  const bandLabels = { color: colors.muted, hideOverlap: true, customValues: [...bands.keys()] };
  const borders = {
    symbol: "none",
    label: { show: false },
    lineStyle: { color: colors.text, type: "solid", width: 0.6 } as const,
    data: (data.bands ?? []).slice(1).map((band) => ({ yAxis: band.from })),
  };
  const rowOf = (at: unknown): number => (at as { value: number[] }).value[4] ?? 0;
  const base = frame(names, look);
  return {
    ...base,
    grid: { ...base.grid, bottom: 34 },
    dataZoom: zoom(look, window),
    tooltip: tooltip("item", (at) => describe(data, data.rows[rowOf(at)], look, 1), look),
    xAxis: { ...x.option, min: x.place(first), max: x.place(last) },
    yAxis: {
      ...y.option,
      min: 0,
      max: top,
      ...(bands.size > 0 && { axisLabel: { ...bandLabels, formatter: (value: number) => bands.get(value) ?? "" } }),
    } as EChartsOption["yAxis"],
    series: [...series, { type: "line", silent: true, markLine: borders }],
  };
}
