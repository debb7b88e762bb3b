// What all charts share: axes with units, the legend and tooltips.
import type { EChartsOption, XAXisComponentOption, YAXisComponentOption } from "echarts";

import { element } from "../dom";
import { type Formatter, ticks } from "../format";
import type { Cell, Column, Data, Unit } from "../page";
import type { Palette } from "../theme";

export interface Look {
  formatter: Formatter;
  colors: Palette;
}

/** The part of a zoomable chart that is in view, in percent. */
export type Window = [start: number, end: number];

export interface Axis {
  option: XAXisComponentOption & YAXisComponentOption;
  place: (value: Cell | undefined) => number;
}

export interface Series {
  column: Column;
  position: number;
  color: string;
  hasNoise: boolean;
}

const dateLabels = { year: "{yyyy}", month: "{MMM} {yyyy}", day: "{d} {MMM}", hour: "{HH}:{mm}", minute: "{HH}:{mm}" };

export function seriesOf({ columns }: Data, { colors }: Look): Series[] {
  let used = 0;
  return columns.flatMap((column, position) => {
    if (position === 0 || column.role === "noise") return [];
    const color = column.role === "reference" ? colors.reference : (colors.series[used++ % colors.series.length] ?? "");
    return [{ column, position, color, hasNoise: columns[position + 1]?.role === "noise" }];
  });
}

function axisStyle(name: string, { colors }: Look): object {
  return {
    name,
    nameLocation: "middle",
    nameGap: 30,
    nameTextStyle: { color: colors.muted },
    axisLine: { lineStyle: { color: colors.rule } },
    axisTick: { show: false },
  };
}

export function valueAxis(title: string, unit: Unit, values: (Cell | undefined)[], look: Look, hasGrid = true): Axis {
  const { formatter, colors } = look;
  const splitLine = { show: hasGrid, lineStyle: { color: colors.rule } };
  const axisLabel = { color: colors.muted, hideOverlap: true };
  const known = (place: (value: number) => number) => (value: Cell | undefined) =>
    typeof value === "number" ? place(value) : NaN;
  if (formatter.isDate(unit)) {
    const year = formatter.text(values[0], unit).slice(0, 4);
    const style = axisStyle(`Date (${formatter.locale.zone}), from ${year}`, look);
    return {
      option: { ...style, type: "time", splitLine, axisLabel: { ...axisLabel, formatter: dateLabels } },
      place: known((value) => formatter.wallClock(value)),
    };
  }
  const largest = values.reduce<number>((most, value) => Math.max(most, Math.abs(Number(value ?? 0))), 0);
  const { divisor, name } = formatter.scale(unit, largest);
  const style = axisStyle(name ? `${title} (${name})` : title, look);
  // A time axis ends where its data do, which is no round number.
  const ends = unit === "time" && { showMinLabel: false, showMaxLabel: false };
  const minInterval = unit === "count" ? 1 : 0;
  return {
    option: {
      ...style,
      type: "value",
      minInterval,
      splitLine,
      axisLabel: { ...axisLabel, ...ends, formatter: ticks(largest / divisor) },
    },
    place: known((value) => value / divisor),
  };
}

export function seriesAxis(data: Data, series: Series[], look: Look): Axis {
  const values = data.rows.flatMap((row) => series.map(({ position }) => row[position]));
  const first = series[0]?.column;
  return valueAxis(data.axis ?? first?.label ?? "", first?.unit ?? "number", values, look);
}

export function categoryAxis(title: string, names: string[], look: Look): Axis["option"] {
  const axisLabel = { color: look.colors.muted, hideOverlap: true, width: 150, overflow: "truncate" } as const;
  return { ...axisStyle(title, look), type: "category", data: names, axisLabel };
}

/** A row as a tooltip. It is made of elements, since ECharts would take a string for markup. */
export function describe({ columns }: Data, row: Cell[] | undefined, { formatter }: Look, skipped = 0): HTMLElement {
  const lines = columns.flatMap(({ label, unit }, position) => {
    const value = row?.[position] ?? null;
    if (position < skipped || value === null) return [];
    return [element("dt", {}, label), element("dd", {}, formatter.text(value, unit))];
  });
  return element("dl", { className: "tip" }, ...lines);
}

/** The position of the row that a tooltip is about. */
export function pointed(parameters: unknown): number {
  const [first] = [parameters].flat() as { dataIndex: number }[];
  return first?.dataIndex ?? 0;
}

export function frame(legend: string[], { colors }: Look): EChartsOption {
  const hasLegend = legend.length > 1;
  return {
    animation: false,
    useUTC: true,
    backgroundColor: colors.surface,
    textStyle: { fontFamily: colors.font, color: colors.text },
    grid: { left: 8, right: 20, top: hasLegend ? 40 : 16, bottom: 8, outerBoundsMode: "same" },
    legend: {
      show: hasLegend,
      type: "scroll",
      data: legend,
      top: 2,
      left: 4,
      icon: "roundRect",
      itemWidth: 12,
      itemHeight: 12,
      textStyle: { color: colors.text },
      pageTextStyle: { color: colors.muted },
    },
  };
}

export function tooltip(trigger: "axis" | "item", formatter: (parameters: unknown) => HTMLElement, look: Look): object {
  return { trigger, formatter, confine: true, backgroundColor: look.colors.surface, borderColor: look.colors.rule };
}

export function zoom({ colors }: Look, [start, end]: Window): object[] {
  const range = { start, end, filterMode: "none", throttle: 100 };
  return [
    // A bare wheel must go on scrolling the page.
    { ...range, type: "inside", zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false },
    {
      ...range,
      type: "slider",
      height: 16,
      bottom: 6,
      showDetail: false,
      showDataShadow: false,
      borderColor: colors.rule,
      backgroundColor: colors.rule,
    },
  ];
}
