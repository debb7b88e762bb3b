import type { Cell, Locale, Unit } from "./page";

/** What to divide an axis's values by so that its ticks are round, and the name of the result. */
interface Scale {
  divisor: number;
  name: string;
}

const hour = 3600;
const day = 24 * hour;
const byteUnits = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
const formats = new Map<number, Intl.NumberFormat>();
const significant = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

function fixed(value: number, digits: number): string {
  const format =
    formats.get(digits) ??
    new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  formats.set(digits, format);
  return format.format(value);
}

function plain(value: number): string {
  return Math.abs(value) >= 100 ? fixed(value, 0) : significant.format(value);
}

function duration(seconds: number): string {
  if (seconds < 0) return `-${duration(-seconds)}`;
  if (seconds < 59.5) return `${plain(seconds)} s`;
  const [large, largeName, small, smallName] =
    seconds < hour - 0.5 ? [60, "min", 1, "s"] : seconds < day - 30 ? [hour, "h", 60, "min"] : [day, "d", hour, "h"];
  const rounded = Math.round(seconds / small) * small;
  const rest = (rounded % large) / small;
  return `${fixed(Math.floor(rounded / large), 0)} ${largeName}${rest > 0 ? ` ${rest} ${smallName}` : ""}`;
}

/** Labels for an axis that reaches `largest`. */
export function ticks(largest: number): (value: number) => string {
  return (value) =>
    largest < 100_000 ? value.toLocaleString("en-US", { maximumSignificantDigits: 6 }) : compact.format(value);
}

/** Writes values as people read them, in one report's time zone and currency. */
export class Formatter {
  constructor(readonly locale: Locale) {}

  isDate(unit: Unit): boolean {
    return unit === "time" && this.locale.origin !== null;
  }

  /** Milliseconds that read, in UTC, as the zone's clocks did. ECharts knows no other zone. */
  wallClock(time: number): number {
    const { origin, offsets = [] } = this.locale;
    const offset = offsets.findLast(({ from }) => from <= time) ?? offsets[0];
    return 1000 * ((origin ?? 0) + time + (offset?.seconds ?? 0));
  }

  scale(unit: Unit, largest: number): Scale {
    switch (unit) {
      case "time":
      case "duration":
        if (largest > 5 * day) return { divisor: day, name: "days" };
        if (largest > 3 * hour) return { divisor: hour, name: "hours" };
        return largest > 600 ? { divisor: 60, name: "minutes" } : { divisor: 1, name: "seconds" };
      case "share":
        return { divisor: 0.01, name: "%" };
      case "hours":
        return { divisor: hour, name: "" };
      case "bytes": {
        const power = Math.max(0, Math.min(Math.floor(Math.log10(largest) / 3), byteUnits.length - 1));
        return { divisor: 1000 ** power, name: byteUnits[power] ?? "" };
      }
      case "money":
        return { divisor: 1, name: this.locale.currency ?? "" };
      default:
        return { divisor: 1, name: "" };
    }
  }

  text(value: Cell | undefined, unit: Unit): string {
    if (value === null || value === undefined) return "–";
    if (typeof value === "string") return value;
    if (this.isDate(unit)) return new Date(this.wallClock(value)).toISOString().slice(0, -5).replace("T", " ");
    const { divisor, name } = this.scale(unit, Math.abs(value));
    switch (unit) {
      case "time":
      case "duration":
        return duration(value);
      case "share":
        return `${fixed(value / divisor, 1)}%`;
      case "money":
        return `${fixed(value, this.locale.decimals ?? 2)} ${name}`.trim();
      default:
        return `${plain(value / divisor)} ${name}`.trim();
    }
  }
}
