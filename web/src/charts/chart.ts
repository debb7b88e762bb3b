import type { EChartsOption } from "echarts";
import { BarChart, CustomChart, GraphChart, HeatmapChart, LineChart } from "echarts/charts";
import { DataZoomComponent, GridComponent, LegendComponent, MarkLineComponent } from "echarts/components";
import { TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { type EChartsType, init, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";

import { element } from "../dom";
import type { Formatter } from "../format";
import type { Data } from "../page";
import { onThemeChange, palette } from "../theme";
import { bars, barsHeight } from "./bars";
import type { Look, Window } from "./frame";
import { firstWindow, gantt } from "./gantt";
import { graph } from "./graph";
import { heatmap } from "./heatmap";
import { lines } from "./lines";

use([BarChart, CustomChart, GraphChart, HeatmapChart, LineChart, LabelLayout, SVGRenderer]);
use([DataZoomComponent, GridComponent, LegendComponent, MarkLineComponent]);
use([TooltipComponent, VisualMapContinuousComponent]);

type ChartType = Exclude<Data["type"], "table">;

const kinds: Record<ChartType, (data: Data, look: Look, window: Window) => EChartsOption> = {
  lines,
  bars,
  heatmap,
  gantt,
  graph,
};

function heightOf(data: Data): number {
  if (data.type === "bars") return barsHeight(data);
  if (data.bands?.length) return Math.min(460, 140 + 55 * data.bands.length);
  return data.type === "lines" ? 300 : data.type === "heatmap" ? 360 : 460;
}

/** Draws itself once its element has a size, and follows that size and the theme until it is disposed of. */
export class Chart {
  readonly element: HTMLElement;
  private drawing?: EChartsType;
  private window: Window;
  private readonly sizes = new ResizeObserver(() => this.fit());
  private readonly leaveTheme = onThemeChange(() => this.draw());

  constructor(
    private readonly data: Data,
    private readonly formatter: Formatter,
  ) {
    this.window = data.type === "gantt" ? firstWindow(data) : [0, 100];
    this.element = element("div", { className: "chart", role: "img", ariaLabel: data.title });
    this.element.style.height = `${heightOf(data)}px`;
    this.sizes.observe(this.element);
  }

  svg(): string {
    return this.drawing?.renderToSVGString() ?? "";
  }

  dispose(): void {
    this.sizes.disconnect();
    this.leaveTheme();
    this.drawing?.dispose();
  }

  private fit(): void {
    if (this.element.clientWidth === 0) return;
    if (this.drawing) {
      this.drawing.resize();
    } else {
      this.drawing = init(this.element, null, { renderer: "svg" });
      this.drawing.on("datazoom", (event) => this.zoomed(event));
      this.draw();
    }
    this.keepScalable();
  }

  /** With a view box, a printer can shrink the drawing to its paper. */
  private keepScalable(): void {
    this.element
      .querySelector("svg")
      ?.setAttribute("viewBox", `0 0 ${this.element.clientWidth} ${heightOf(this.data)}`);
  }

  private option(): EChartsOption {
    return kinds[this.data.type as ChartType](this.data, { formatter: this.formatter, colors: palette() }, this.window);
  }

  private draw(): void {
    this.drawing?.setOption(this.option(), true);
    this.drawing?.getZr().flush();
  }

  private zoomed(event: unknown): void {
    type Range = { start: number; end: number };
    const { start, end } = (event as { batch?: Range[] }).batch?.[0] ?? (event as Range);
    this.window = [start, end];
    if (this.data.type === "gantt") this.drawing?.setOption({ series: this.option().series });
  }
}
