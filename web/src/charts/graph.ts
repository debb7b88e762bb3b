import type { EChartsOption } from "echarts";

import type { Cell, Data } from "../page";
import { type Look, describe, frame, tooltip } from "./frame";
import { colorScale } from "./heatmap";
import { layOut } from "./layout";

/** A row is a vertex: its name, "host", "link" or "junction", its load, and the positions of its neighbours, as in "0 4". */
export function graph(data: Data, look: Look): EChartsOption {
  const { colors } = look;
  const loads = data.rows.map(([, , load]) => Number(load ?? NaN));
  const isCrowded = data.rows.length > 30;
  const edges = data.rows.flatMap(([, , , neighbours], row) =>
    (String(neighbours ?? "").match(/\d+/g) ?? []).map((other): [number, number] => [row, Number(other)]),
  );
  const points = layOut(data.rows.length, edges);
  const vertices = data.rows.map(([name, kind], row) => ({
    // ECharts snaps lines to whole units.
    x: 1000 * (points[row]?.x ?? 0),
    y: 1000 * (points[row]?.y ?? 0),
    id: String(row),
    value: loads[row] ?? NaN,
    symbol: kind === "link" ? "roundRect" : "circle",
    symbolSize: kind === "junction" ? 6 : isCrowded ? 10 : 18,
    label: { show: kind === "host" || (kind === "link" && !isCrowded), formatter: () => String(name) },
    itemStyle: {
      borderColor: colors.muted,
      borderWidth: 1,
      ...(kind !== "link" && { color: kind === "host" ? colors.series[1] : colors.reference }),
    },
    visualMap: kind === "link",
  }));
  const rowAt = (at: unknown): Cell[] | undefined => data.rows[Number((at as { data: { id: string } }).data.id)];
  return {
    ...frame([], look),
    tooltip: tooltip("item", (at) => describe(data, rowAt(at)?.slice(0, 3), look), look),
    visualMap: { ...colorScale([0, ...loads], "share", look), show: loads.some(Number.isFinite) },
    series: {
      type: "graph",
      top: 50,
      bottom: 30,
      left: 50,
      right: 50,
      preserveAspect: true,
      label: { position: "bottom", color: colors.text, fontSize: 11 },
      labelLayout: { hideOverlap: true },
      lineStyle: { color: colors.reference, width: 1.2, opacity: 0.8 },
      data: vertices,
      edges: edges.map(([source, target]) => ({ source, target })),
    },
  };
}
