import type { Formatter } from "./format";
import type { Cell, Data, Unit } from "./page";

function quoted(text: string): string {
  // The apostrophe keeps a spreadsheet from running a name as a formula.
  const guarded = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function unitName(unit: Unit, formatter: Formatter): string {
  if (formatter.isDate(unit)) return formatter.locale.zone ?? "";
  return unit === "share" ? "fraction" : formatter.scale(unit, 1).name;
}

function cellText(value: Cell | undefined, unit: Unit, formatter: Formatter): string {
  if (typeof value !== "number") return quoted(value ?? "");
  return formatter.isDate(unit) ? formatter.text(value, unit) : String(unit === "hours" ? value / 3600 : value);
}

/** A block's numbers in full precision, with their units. */
export function toCsv({ columns, rows }: Data, formatter: Formatter): string {
  const header = columns.map(({ label, unit }) => {
    const name = unitName(unit, formatter);
    return quoted(name ? `${label} (${name})` : label);
  });
  if (rows.some((row) => row.length > columns.length)) header.push("Unit");
  const lines = rows.map((row) => {
    const own = row[columns.length] as Unit | undefined;
    const cells = columns.map(({ unit }, position) => cellText(row[position], own ?? unit, formatter));
    return own ? [...cells, quoted(unitName(own, formatter))] : cells;
  });
  return `\uFEFF${[header, ...lines].map((line) => line.join(",")).join("\n")}\n`;
}
