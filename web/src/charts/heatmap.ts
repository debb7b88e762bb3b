import type { EChartsOption } from "echarts";

import type { Data, Unit } from "../page";
import { type Look, categoryAxis, describe, frame, pointed, tooltip } from "./frame";

/** The key to a scale of colour. */
export function colorScale(values: number[], unit: Unit, { colors, formatter }: Look): object {
  const known = values.filter(Number.isFinite);
  const min = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
  const max = known.reduce((a, b) => Math.max(a, b), min);
  return {
    min,
    max: max > min ? max : min + 1,
    text: [formatter.text(max, unit), formatter.text(min, unit)],
    orient: "horizontal",
    top: 0,
    right: 16,
    itemWidth: 12,
    hoverLink: false,
    inRange: { color: colors.ramp },
    textStyle: { color: colors.muted },
  };
}

/** Of rows of x, y and a value. */
export function heatmap(data: Data, look: Look): EChartsOption {
  const [xs = [], ys = []] = [0, 1].map((side) => [...new Set(data.rows.map((row) => row[side] ?? null))]);
  const axis = (side: number, keys: typeof xs): ReturnType<typeof categoryAxis> => {
    const { label = "", unit = "text" } = data.columns[side] ?? {};
    return categoryAxis(
      label,
      keys.map((key) => look.formatter.text(key, unit)),
      look,
    );
  };
  const values = data.rows.map((row) => Number(row[2] ?? NaN));
  const base = frame([], look);
  return {
    ...base,
    grid: { ...base.grid, top: 40 },
    tooltip: tooltip("item", (at) => describe(data, data.rows[pointed(at)], look), look),
    visualMap: colorScale(values, data.columns[2]?.unit ?? "number", look),
    xAxis: axis(0, xs),
    yAxis: axis(1, ys),
    series: {
      type: "heatmap",
      progressive: 0,
      itemStyle: { borderColor: look.colors.surface, borderWidth: xs.length > 24 ? 0 : 1 },
      data: data.rows.map(([x = null, y = null], i) => [xs.indexOf(x), ys.indexOf(y), values[i] ?? NaN]),
    },
  };
}
