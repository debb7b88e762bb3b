import type { Table, Value } from "./api";

/** The way to a setting, such as `site/0/price`; empty for the whole scenario. */
export type Field = string;

export const below = (field: Field, name: string | number): Field => (field ? `${field}/${name}` : String(name));
export const above = (field: Field): Field => field.slice(0, Math.max(0, field.lastIndexOf("/")));
export const lastName = (field: Field): string => field.slice(field.lastIndexOf("/") + 1);

/** The key of a field's declaration, such as `site.price`. */
export const declaredKey = (field: Field): string => field.replace(/\/\d+/g, "").replaceAll("/", ".");

function valueIn(scenario: Table, field: Field): Value | undefined {
  const names = field ? field.split("/") : [];
  return names.reduce<Value | undefined>((value, name) => (value as Table | undefined)?.[name], scenario);
}

function isPlain(value: Value): value is string | string[] {
  return typeof value === "string" || (Array.isArray(value) && typeof value[0] === "string");
}

/** Every value, by the key that `--set` knows it by. */
function flattened(value: Value, key = "", values = new Map<string, string>()): Map<string, string> {
  if (isPlain(value)) return values.set(key, [value].flat().join(", "));
  if (!Array.isArray(value) && Object.keys(value).length === 0 && key) return values.set(key, "on");
  for (const [name, member = ""] of Object.entries(value)) {
    const entry = Array.isArray(value) ? (member as Table) : {};
    const inner = [key, entry.name ?? entry.key ?? name].filter(Boolean).join(".");
    flattened(entry.key === undefined ? member : (entry.value ?? ""), inner, values);
  }
  return values;
}

/** What differs, in a few words. */
export function changes(before: Table, after: Table): string {
  const [old, now] = [flattened(before), flattened(after)];
  const keys = [...new Set([...now.keys(), ...old.keys()])].filter((key) => old.get(key) !== now.get(key));
  if (keys.length > 2) return `${keys.length} settings changed`;
  return keys.map((key) => (now.has(key) ? `${key} = ${now.get(key)}` : `no ${key}`)).join(", ") || "no change";
}

/** The scenario that is being edited. */
export class Draft {
  scenario: Table = {};
  onChange = (): void => {};
  private history: string[] = [];
  private lastTyped?: Field;

  /** `switches` are the tables that mean something even when they are empty. */
  constructor(readonly switches: string[]) {}

  get(field: Field): Value | undefined {
    return valueIn(this.scenario, field);
  }

  text(field: Field): string {
    const value = this.get(field) ?? "";
    return isPlain(value) ? [value].flat().join(", ") : "";
  }

  /** The fields of a list's entries. */
  entries(field: Field): Field[] {
    return ((this.get(field) ?? []) as Table[]).map((_, position) => below(field, position));
  }

  nameOf(entry: Field): string {
    return this.text(below(entry, "name")) || lastName(entry);
  }

  get canUndo(): boolean {
    return this.history.length > 0;
  }

  /** Without a value, removes the setting or entry. A run of typing in one field is undone as one step. */
  set(field: Field, value?: Value): void {
    const isTyping = typeof (value ?? this.get(field)) === "string";
    if (!isTyping || field !== this.lastTyped) this.remember();
    if (isTyping) this.lastTyped = field;
    if (value === undefined) this.remove(field);
    else this.put(field, value);
    this.onChange();
  }

  replace(scenario: Table): void {
    this.remember();
    this.scenario = structuredClone(scenario);
    this.onChange();
  }

  undo(): void {
    this.scenario = JSON.parse(this.history.pop() ?? JSON.stringify(this.scenario)) as Table;
    this.lastTyped = undefined;
    this.onChange();
  }

  forgetHistory(): void {
    this.history = [];
  }

  private remember(): void {
    this.history = [...this.history.slice(-99), JSON.stringify(this.scenario)];
    this.lastTyped = undefined;
  }

  private put(field: Field, value: Value): void {
    if (this.get(above(field)) === undefined) this.put(above(field), /\/\d+$/.test(field) ? [] : {});
    (this.get(above(field)) as Table)[lastName(field)] = value;
  }

  private remove(field: Field): void {
    const parent = this.get(above(field));
    if (parent === undefined) return;
    if (Array.isArray(parent)) parent.splice(Number(lastName(field)), 1);
    else Reflect.deleteProperty(parent as Table, lastName(field));
    const mayBeEmpty = /^$|\/\d+$/.test(above(field)) || this.switches.includes(above(field));
    if (!mayBeEmpty && Object.keys(parent).length === 0) this.remove(above(field));
  }
}
