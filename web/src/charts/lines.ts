import type { EChartsOption, LineSeriesOption } from "echarts";

import type { Data } from "../page";
import { type Axis, type Look, type Series, type Window } from "./frame";
import { categoryAxis, describe, frame, pointed, seriesAxis, seriesOf, tooltip, valueAxis, zoom } from "./frame";

/** Two stacked lines: an unseen one along the interval's lower edge, and its filled height. */
function band(data: Data, { column, position, color }: Series, xs: number[], y: Axis): LineSeriesOption[] {
  const edge = (height: (value: number, noise: number) => number, opacity: number): LineSeriesOption => ({
    type: "line",
    name: column.label,
    stack: column.label,
    stackStrategy: "all",
    silent: true,
    symbol: "none",
    color,
    lineStyle: { opacity: 0 },
    areaStyle: { opacity },
    data: data.rows.map((row, i) => [xs[i] ?? 0, height(y.place(row[position]), y.place(row[position + 1] ?? 0))]),
  });
  return [edge((value, noise) => value - noise, 0), edge((_, noise) => 2 * noise, 0.18)];
}

export function lines(data: Data, look: Look, window: Window): EChartsOption {
  const { label = "", unit = "number" } = data.columns[0] ?? {};
  const keys = data.rows.map((row) => row[0]);
  const limits = data.limits ?? [];
  const x = valueAxis(label, unit, keys, look, false);
  const xs = keys.map((key, i) => (unit === "text" ? i : x.place(key)));
  const series = seriesOf(data, look);
  const y = seriesAxis(data, series, look);
  const drawn = series.flatMap((one): LineSeriesOption[] => [
    {
      type: "line",
      name: one.column.label,
      color: one.color,
      data: data.rows.map((row, i) => [xs[i] ?? 0, y.place(row[one.position])]),
      z: one.column.role === "reference" ? 2 : 3,
      showSymbol: data.points ?? false,
      symbol: "circle",
      connectNulls: data.bridged ?? false,
      step: data.steps ? "end" : false,
      lineStyle: { width: data.stacked ? 0 : data.rows.length > 150 ? 1.3 : 2 },
      ...(data.stacked && { stack: "all", areaStyle: { opacity: 0.85 } }),
    },
    ...(one.hasNoise ? band(data, one, xs, y) : []),
  ]);
  // The unseen points stretch the axes to hold the limits.
  drawn.push({
    type: "line",
    silent: true,
    symbol: "none",
    lineStyle: { opacity: 0 },
    data: limits.map((limit) => [limit.x === undefined ? (xs[0] ?? 0) : x.place(limit.x), y.place(limit.y ?? 0)]),
    markLine: {
      symbol: "none",
      precision: 6,
      lineStyle: { color: look.colors.text },
      label: { position: "insideEndTop", formatter: "{b}", color: look.colors.text },
      data: limits.map(({ label: name, ...at }) =>
        at.x === undefined ? { name, yAxis: y.place(at.y) } : { name, xAxis: x.place(at.x) },
      ),
    },
  });

  const names = series.map(({ column }) => column.label);
  const base = frame(names, look);
  const isZoomable = unit === "time" && Boolean(data.wide);
  const span = unit === "time" && limits.length === 0 ? { min: "dataMin", max: "dataMax" } : { scale: unit !== "time" };
  return {
    ...base,
    ...(isZoomable && { grid: { ...base.grid, bottom: 34 }, dataZoom: zoom(look, window) }),
    tooltip: tooltip("axis", (at) => describe(data, data.rows[pointed(at)], look), look),
    xAxis: unit === "text" ? categoryAxis(label, keys.map(String), look) : { ...x.option, ...span },
    yAxis: { ...y.option, scale: data.fitted } as EChartsOption["yAxis"],
    series: drawn,
  };
}
