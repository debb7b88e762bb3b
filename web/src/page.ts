// What the program sends to be drawn. Every figure is computed there; see report/page.hpp.

export type Unit = "text" | "count" | "number" | "duration" | "time" | "share" | "hours" | "bytes" | "money";
export type Cell = string | number | null;

export interface Column {
  label: string;
  unit: Unit;
  /** `noise` is the half-width of an interval around the column before it. A `reference` is drawn in grey. */
  role?: "noise" | "reference";
}

/** A table, or a chart of one. The first column is the horizontal axis or the category, and the rest are series.
 * A table's row may name the unit of its own numbers in one more cell. */
export interface Data {
  type: "table" | "lines" | "bars" | "heatmap" | "gantt" | "graph";
  title: string;
  columns: Column[];
  rows: Cell[][];
  note?: string;
  axis?: string;
  wide?: boolean;
  /** A line goes on over rows in which it has no value. */
  bridged?: boolean;
  stacked?: boolean;
  steps?: boolean;
  points?: boolean;
  /** Lines whose vertical axis need not begin at 0. */
  fitted?: boolean;
  upright?: boolean;
  /** Bars below zero are gains. */
  signed?: boolean;
  limits?: { label: string; x?: number; y?: number }[];
  /** Named stretches of a Gantt chart's vertical axis, by where each begins. */
  bands?: { name: string; from: number }[];
  /** A table that opens with only its first few rows. */
  folded?: boolean;
  /** The rows of a table that are sums. */
  sums?: number[];
}

export interface Choice {
  type: "choice";
  title: string;
  note?: string;
  options: { name: string; blocks: Data[] }[];
}

export interface Listing {
  type: "listing";
  title: string;
  text: string;
  note?: string;
  file?: string;
}

export type Block = Data | Choice | Listing;

export interface Locale {
  /** The Unix time at which the clock reads 0; null if it has no calendar. */
  origin: number | null;
  zone?: string;
  /** How far the zone is ahead of UTC, from each time on. */
  offsets?: { from: number; seconds: number }[];
  currency?: string | null;
  decimals?: number;
}

export interface Page {
  title: string;
  answer: string;
  cautions: string[];
  figures: { key: string; label: string; unit: Unit; value: Cell; beside?: { label: string; value: Cell } }[];
  sections: { title: string; blocks: Block[] }[];
  locale: Locale;
  version: string;
}
