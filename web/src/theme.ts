import { button } from "./dom";

/** The colours of theme.css, as charts need them. */
export interface Palette {
  text: string;
  muted: string;
  rule: string;
  surface: string;
  reference: string;
  series: string[];
  ramp: string[];
  font: string;
}

const listeners = new Set<() => void>();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let isDark = prefersDark.matches;

function apply(dark: boolean): void {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  for (const listener of listeners) listener();
}

apply(isDark);
prefersDark.addEventListener("change", () => apply((isDark = prefersDark.matches)));
addEventListener("beforeprint", () => apply(false));
addEventListener("afterprint", () => apply(isDark));

/** Returns the function that ends the calls. */
export function onThemeChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function themeButton(): HTMLButtonElement {
  return button("Light / dark", "Switch between light and dark", () => apply((isDark = !isDark)));
}

export function palette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const value = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  return {
    text: value("text"),
    muted: value("muted"),
    rule: value("rule"),
    surface: value("surface"),
    reference: value("reference"),
    series: value("series").split(/\s+/),
    ramp: value("ramp").split(/\s+/),
    font: "system-ui, sans-serif",
  };
}
