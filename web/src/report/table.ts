import { button, element } from "../dom";
import type { Formatter } from "../format";
import type { Cell, Data, Unit } from "../page";

const rowsIfFolded = 8;
const rowsAtFirst = 25;
const rowsAtOnce = 1000;
const figuresAcrossAPhone = 4;

function rowElement(data: Data, row: Cell[], isSum: boolean, formatter: Formatter): HTMLElement {
  const ownUnit = row[data.columns.length] as Unit | undefined;
  const cells = data.columns.map(({ unit, role }, position) => {
    const value = row[position] ?? null;
    const text = formatter.text(value, ownUnit ?? unit);
    return element("td", { className: unit }, role === "noise" && value !== null ? `± ${text}` : text);
  });
  return element("tr", { className: isSum ? "sum" : "" }, ...cells);
}

function withoutEmptyColumns(data: Data): Data {
  const isUsed = data.columns.map((_, position) => data.rows.some((row) => (row[position] ?? "") !== ""));
  const used = <Item>(items: Item[]): Item[] => items.filter((_, position) => isUsed[position] ?? true);
  return { ...data, columns: used(data.columns), rows: data.rows.map(used) };
}

export function table(whole: Data, formatter: Formatter): HTMLElement {
  const data = withoutEmptyColumns(whole);
  const body = element("tbody");
  const more = button("", "Show more rows", () => show(rowsAtOnce));
  const sums = new Set(data.sums);
  function show(count: number): void {
    const first = body.rows.length;
    const added = data.rows.slice(first, first + count);
    body.append(...added.map((row, i) => rowElement(data, row, sums.has(first + i), formatter)));
    const left = data.rows.length - body.rows.length;
    more.hidden = left === 0;
    more.textContent = `${formatter.text(left, "count")} more rows`;
  }
  const first = data.folded ? rowsIfFolded : rowsAtFirst;
  show(data.rows.length > 2 * first ? first : 2 * first);
  more.className = "more";
  addEventListener("beforeprint", () => body.isConnected && data.type === "table" && show(10 * rowsAtOnce));
  const heads = data.columns.map(({ label, unit }) => element("th", { className: unit, scope: "col" }, label));
  const head = element("thead", {}, element("tr", {}, ...heads));
  const [name, ...figures] = data.columns;
  const made = element("table", {}, head, body);
  if (name?.unit === "text" && figures.length >= 3 && figures.every(({ unit }) => unit !== "text")) {
    made.className = "stacks";
    const lines = Math.ceil(figures.length / figuresAcrossAPhone);
    made.style.setProperty("--figures", String(Math.ceil(figures.length / lines)));
  }
  return element("div", { className: "rows" }, made, more);
}
