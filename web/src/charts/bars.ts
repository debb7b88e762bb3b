import type { BarSeriesOption, EChartsOption } from "echarts";

import type { Data } from "../page";
import { type Look, categoryAxis, describe, frame, pointed, seriesAxis, seriesOf, tooltip } from "./frame";

export function barsHeight(data: Data): number {
  const perRow = data.stacked || data.signed ? 1 : data.columns.filter(({ role }) => role !== "noise").length - 1;
  return data.upright ? 300 : Math.max(160, 90 + data.rows.length * (12 + 9 * perRow));
}

export function bars(data: Data, look: Look): EChartsOption {
  const { colors, formatter } = look;
  const { label = "", unit = "text" } = data.columns[0] ?? {};
  const names = data.rows.map((row) => formatter.text(row[0], unit));
  // The other columns of a signed chart are for the tooltip.
  const series = seriesOf(data, look).slice(0, data.signed ? 1 : undefined);
  const values = seriesAxis(data, series, look);
  const at = (row: number, value: number): { coord: number[] } => ({
    coord: data.upright ? [row, value] : [value, row],
  });
  const drawn = series.map(({ column, position, color, hasNoise }): BarSeriesOption => {
    const heights = data.rows.map((row) => values.place(row[position]));
    const noises = data.rows.map((row) => (hasNoise ? values.place(row[position + 1]) : NaN));
    return {
      type: "bar",
      name: column.label,
      color,
      stack: data.stacked ? "all" : undefined,
      barMaxWidth: 36,
      barGap: "8%",
      data: heights.map((value) => ({ value, itemStyle: data.signed && value > 0 ? { color: colors.series[1] } : {} })),
      markLine: {
        silent: true,
        symbol: "none",
        label: { show: false },
        lineStyle: { color: colors.text, type: "solid" },
        data: heights.flatMap((value, row) => {
          const noise = noises[row] ?? NaN;
          return noise > 0 ? [[at(row, value - noise), at(row, value + noise)] as const] : [];
        }) as [],
      },
    };
  });
  // These unseen points stretch the axis to hold the whiskers.
  const reach = drawn.flatMap(({ markLine }) => (markLine?.data ?? []).flat() as { coord: number[] }[]);
  const unseen = {
    type: "line",
    silent: true,
    symbol: "none",
    lineStyle: { opacity: 0 },
    tooltip: { show: false },
  } as const;
  const categories = { ...categoryAxis(data.upright ? label : "", names, look), inverse: !data.upright };
  if (names.length <= 14) {
    const isCrowded = data.upright && !data.wide && names.join("  ").length > 45;
    Object.assign(categories.axisLabel ?? {}, { interval: 0, hideOverlap: false, rotate: isCrowded ? 35 : 0 });
  }
  return {
    ...frame(
      series.map(({ column }) => column.label),
      look,
    ),
    tooltip: {
      ...tooltip("axis", (row) => describe(data, data.rows[pointed(row)], look), look),
      axisPointer: { type: "shadow" },
    },
    xAxis: data.upright ? categories : values.option,
    yAxis: data.upright ? values.option : categories,
    series: [...drawn, { ...unseen, data: reach.map(({ coord }) => coord) }],
  };
}
