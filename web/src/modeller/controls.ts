import { element } from "../dom";
import type { Setting } from "./api";
import { below, declaredKey, type Draft, type Field } from "./draft";
import { inheritedFrom, words } from "./layout";

export const idOf = (field: Field): string => `field/${field}`;

/** Help is written in Markdown. */
export const plainText = (help: string): string => help.replace(/\[(.*?)\]\(.*?\)/g, "$1").replaceAll("`", "");

/** Where the faults and notices of a field, or of anything under it that is not shown, are written. */
export function remarkSlot(field: Field): HTMLElement {
  return element("p", { className: "remark", id: `remark/${field}` });
}

function suggestionsFor(setting: Setting, field: Field): string | undefined {
  if (setting.kind === "path" || setting.kind === "distribution") return setting.kind;
  if (setting.name === "home" || /^(platform|network)\..*\.(from|to)$/.test(declaredKey(field))) return "node";
  return ["site", "user"].find((name) => name === setting.name);
}

function menu(setting: Setting, field: Field, draft: Draft): HTMLSelectElement {
  const choices = setting.kind === "flag" ? ["true", "false"] : setting.choices;
  const options = choices.map((choice) => element("option", { value: choice }, choice));
  const typed = draft.text(field);
  if (typed && !choices.includes(typed)) options.push(element("option", { value: typed }, typed));
  const made = element("select", {}, element("option", { value: "" }), ...options);
  made.value = typed;
  return made;
}

/** Shows in each empty control what then applies. */
export function showDefaults(within: HTMLElement, draft: Draft): void {
  for (const control of within.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[data-fallback]")) {
    const field = control.name;
    const source = inheritedFrom(field);
    const isConfigured = field.endsWith("scheduler/policy") && draft.get("config_files");
    const fallback = isConfigured ? "as configured" : (control.dataset.fallback ?? "");
    const applies = (source !== field && draft.text(source)) || fallback;
    if (control instanceof HTMLInputElement) control.placeholder = applies;
    else control.options[0]?.replaceChildren(applies && `${applies} (default)`);
  }
}

export function control(setting: Setting, field: Field, draft: Draft): HTMLInputElement | HTMLSelectElement {
  const isMenu = !setting.isList && (setting.kind === "choice" || setting.kind === "flag");
  const made = isMenu
    ? menu(setting, field, draft)
    : element("input", { value: draft.text(field), autocomplete: "off", spellcheck: false });
  const suggestions = suggestionsFor(setting, field);
  if (suggestions) made.setAttribute("list", `suggestions/${suggestions}`);
  made.id = idOf(field);
  made.name = field;
  made.dataset.fallback = setting.fallback;
  const expects = `${setting.isList ? "A list with commas, each" : "Takes"} ${setting.expects}`;
  made.dataset.hint = `${plainText(setting.help)} ${expects}${setting.unit && ` (${setting.unit})`}.`.trim();
  made.setAttribute("aria-describedby", `remark/${field} hint`);
  made.oninput = () => {
    const typed = made.value.trim();
    const items = typed.split(/\s*,\s*/).filter(Boolean);
    draft.set(field, setting.isList ? (items.length > 0 ? items : undefined) : typed || undefined);
  };
  return made;
}

export function labelledControl(setting: Setting, field: Field, draft: Draft, showsHelp: boolean): HTMLElement {
  return element(
    "div",
    { className: setting.kind !== "path" ? "field" : setting.isList ? "field whole" : "field wide" },
    element("label", { htmlFor: idOf(field) }, words(setting.name), setting.unit && ` (${setting.unit})`),
    control(setting, field, draft),
    remarkSlot(field),
    showsHelp && element("small", {}, plainText(setting.help)),
  );
}

/** The lists that controls offer as one types. */
export function suggestionLists(draft: Draft, files: string[]): HTMLElement[] {
  const names = (...lists: Field[]): string[] =>
    lists.flatMap((list) => draft.entries(list)).map((entry) => draft.nameOf(entry));
  const users = draft.entries("workload/generator").map((entry) => draft.text(below(entry, "user")));
  const lists = {
    path: files,
    distribution: [
      "uniform(1, 10)",
      "exponential(30m)",
      "lognormal(40m, 1)",
      "powers_of_two(1, 64)",
      "choice(1, 2, 4)",
    ],
    node: names("site", "platform/router", "platform/host", "platform/cluster"),
    site: names("site"),
    user: [...names("broker/user"), ...users.filter(Boolean)],
  };
  return Object.entries(lists).map(([name, values]) =>
    element("datalist", { id: `suggestions/${name}` }, ...[...new Set(values)].map((value) => new Option(value))),
  );
}
