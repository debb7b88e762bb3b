import { button, element } from "../dom";
import type { Setting, Table } from "./api";
import { control, idOf, labelledControl, plainText, remarkSlot } from "./controls";
import { above, below, type Draft, type Field, lastName } from "./draft";
import { hasOwnPart, lookOf, repeatsTheTop, type Section, words } from "./layout";

const entriesAtFirst = 30;
const isGroup = ({ kind }: Setting): boolean => kind === "table" || kind === "entries" || kind === "open";

/** An open table is edited as a list of these. */
const keyAndValue = ["key", "value"].map((name): Setting => {
  const help = name === "key" ? "In the scheduler's own words, such as PriorityWeightAge." : "";
  return { name, kind: "text", fallback: "", help, unit: "", expects: "text", isList: false, choices: [], members: [] };
});

/** Draws any declared setting as a form over the draft. */
export class Forms {
  /** Called when the form's shape has changed, with the id of what is then to have the focus. */
  redraw: (focus?: string) => void = () => {};
  private readonly unfolded = new Set<string>();
  private revealed: Field = "";

  constructor(
    private readonly root: Setting,
    private readonly draft: Draft,
  ) {}

  reset(): void {
    this.unfolded.clear();
    this.revealed = "";
  }

  /** Has the next drawing show this field, wherever it is folded. */
  reveal(field: Field): void {
    this.revealed = field;
  }

  section({ lead, parts }: Section): HTMLElement[] {
    const drawn = parts.map((field) => {
      const names = field ? field.split("/") : [];
      const setting = names.reduce((table, name) => table.members.find((it) => it.name === name) ?? table, this.root);
      const content = isGroup(setting)
        ? this.group(setting, field, "h2")
        : [element("h2", {}, lookOf(setting, field).title), this.fields([setting], above(field), true)];
      return element("section", { className: "card" }, ...content);
    });
    return [element("p", { className: "lead" }, lead), ...drawn];
  }

  /** The settings whose key or help has every word. A list without entries is offered whole if its members do. */
  search(query: string): HTMLElement[] {
    const wanted = query.toLowerCase().split(/[\s._]+/);
    const matches = (text: string): boolean => wanted.every((word) => text.toLowerCase().includes(word));
    const holds = (setting: Setting, trail: string): boolean =>
      matches(`${trail} ${setting.name} ${setting.help} ${setting.choices.join(" ")}`) ||
      setting.members.some((member) => holds(member, `${trail} ${setting.name}`));
    const found: HTMLElement[] = [];
    const visit = (table: Setting, field: Field, trail: string[]): void => {
      // An entry's name may be among the words, so whatever has entries is searched through.
      const hasValues = (member: Setting): boolean =>
        isGroup(member) && this.draft.get(below(field, member.name)) !== undefined;
      const members = table.members.filter(
        (member) => (member.kind !== "open" && hasValues(member)) || holds(member, trail.join(" ")),
      );
      const values = members.filter((member) => !isGroup(member));
      const heading = element("h2", {}, trail.join(" › ") || "General");
      if (values.length > 0) found.push(element("section", {}, heading, this.fields(values, field, true)));
      // A site's own rules repeat those at the top, and are found only where it has some.
      const isRepeat = (member: Setting): boolean =>
        repeatsTheTop(member) && !this.draft.get(below(field, member.name));
      for (const member of members.filter((it) => isGroup(it) && !isRepeat(it))) {
        const inner = below(field, member.name);
        const way = [...trail, words(member.name)];
        const entries = member.kind === "entries" ? this.draft.entries(inner).slice(0, entriesAtFirst) : [];
        for (const entry of entries)
          visit(member, entry, [...trail, `${words(member.name)} ${this.draft.nameOf(entry)}`]);
        if (member.kind === "table") visit(member, inner, way);
        else if (entries.length === 0)
          found.push(element("section", {}, ...this.group(member, inner, "h2", way.join(" › "))));
      }
    };
    visit(this.root, "", []);
    for (const section of found) section.className = "card";
    const lead = found.length > 0 ? `Settings that match “${query}”.` : `No setting matches “${query}”.`;
    return [element("p", { className: "lead", role: "status" }, lead), ...found];
  }

  private isShown(field: Field): boolean {
    return this.draft.get(field) !== undefined || this.leadsToRevealed(field);
  }

  private leadsToRevealed(field: Field): boolean {
    return `${this.revealed}/`.startsWith(`${field}/`);
  }

  private fields(settings: Setting[], table: Field, showsHelp: boolean): HTMLElement {
    const drawn = settings.map((it) => labelledControl(it, below(table, it.name), this.draft, showsHelp));
    return element("div", { className: "fields" }, ...drawn);
  }

  private toggle(key: string): void {
    if (!this.unfolded.delete(key)) this.unfolded.add(key);
    this.redraw(key);
  }

  /** A button that shows or hides something, under the key that is also its id. */
  private folder(key: string, text: string, label = text): HTMLButtonElement {
    const made = button(text, label, () => this.toggle(key));
    return Object.assign(made, { id: key, className: "folder", ariaExpanded: String(this.unfolded.has(key)) });
  }

  private group(setting: Setting, field: Field, level: "h2" | "h3", title?: string): HTMLElement[] {
    const look = lookOf(setting, field);
    // What is said of one entry would be said again of every other.
    const isTerse = /\/\d+\//.test(field) && level === "h3" && !this.unfolded.has(`group/${field}`);
    const heading = element("header", {}, element(level, {}, title ?? look.title));
    const help = look.note && !isTerse ? [element("p", { className: "note" }, plainText(look.note))] : [];
    const opening = [heading, ...help, remarkSlot(field)];
    if (setting.kind !== "table") {
      const list = setting.kind === "open" ? { ...setting, members: keyAndValue } : setting;
      heading.append(this.adder(field, `Add ${look.noun}`, look.fresh));
      return [...opening, ...this.entries(list, field)];
    }
    if (this.draft.switches.includes(field)) {
      heading.append(this.switch(field, look.title));
      if (this.draft.get(field) === undefined) return opening;
    }
    return [...opening, ...this.members(setting, field, !isTerse)];
  }

  private switch(field: Field, title: string): HTMLElement {
    const box = element("input", { type: "checkbox", id: idOf(field), checked: this.draft.get(field) !== undefined });
    box.ariaLabel = `Use ${title.toLowerCase()}`;
    box.onchange = () => {
      this.draft.set(field, box.checked ? {} : undefined);
      this.redraw(box.id);
    };
    return element("label", { className: "switch" }, box, "Use");
  }

  /** The common members and those that have a value, and then the rest, folded. */
  private members(table: Setting, field: Field, showsHelp: boolean): HTMLElement[] {
    const { common } = lookOf(table, field);
    const own = table.members.filter(({ name }) => !hasOwnPart(below(field, name)));
    const first = common.flatMap((name) => own.filter((member) => member.name === name));
    const shown = [...first, ...own.filter((it) => !first.includes(it) && this.isShown(below(field, it.name)))];
    const rest = own.filter((member) => !shown.includes(member));
    const drawn = this.settings(shown, field, showsHelp, true);
    if (field === "") return [...drawn, ...this.settings(rest, field, true, false)];
    if (rest.length === 0) return drawn;
    const key = `more/${field}`;
    drawn.push(this.folder(key, `${rest.length} more ${rest.length > 1 ? "settings" : "setting"}`));
    if (!this.unfolded.has(key)) return drawn;
    return [...drawn, element("div", { className: "unfolded" }, ...this.settings(rest, field, true, false))];
  }

  private settings(settings: Setting[], table: Field, showsHelp: boolean, areGroupsOpen: boolean): HTMLElement[] {
    const values = settings.filter((setting) => !isGroup(setting));
    const groups = settings.filter(isGroup).map((setting) => {
      const field = below(table, setting.name);
      const key = `group/${field}`;
      if (areGroupsOpen || this.isShown(field))
        return element("div", { className: `group ${setting.kind}` }, ...this.group(setting, field, "h3"));
      const folder = this.folder(key, lookOf(setting, field).title);
      if (!this.unfolded.has(key)) {
        const help = element("span", { className: "note" }, plainText(setting.help));
        return element("div", { className: "folded" }, folder, help);
      }
      const content = this.group(setting, field, "h3");
      content[0]?.querySelector("h3")?.replaceChildren(folder);
      return element("div", { className: "group" }, ...content);
    });
    return values.length > 0 ? [this.fields(values, table, showsHelp), ...groups] : groups;
  }

  private add(list: Field, model: Table): void {
    const entries = this.draft.entries(list);
    const entry = structuredClone(model);
    if (typeof entry.name === "string") {
      const taken = new Set(entries.map((it) => this.draft.nameOf(it)));
      const stem = entry.name.replace(/\d+$/, "");
      let number = 1;
      while (taken.has(`${stem}${number}`)) ++number;
      entry.name = `${stem}${number}`;
    }
    const field = below(list, entries.length);
    this.draft.set(field, entry);
    this.reveal(field);
    this.redraw(idOf(field));
  }

  private adder(list: Field, label: string, fresh: Table): HTMLElement {
    return Object.assign(
      button(`+ ${label}`, label, () => this.add(list, fresh)),
      { id: idOf(list), className: "add" },
    );
  }

  private entryTools(entry: Field, title: string): HTMLElement {
    const remove = (): void => {
      this.draft.set(entry);
      this.reveal("");
      this.redraw(idOf(above(entry)));
    };
    return element(
      "span",
      { className: "tools" },
      button("Copy", `Copy ${title}`, () => this.add(above(entry), this.draft.get(entry) as Table)),
      button("✕", `Remove ${title}`, remove),
    );
  }

  private entries(setting: Setting, list: Field): HTMLElement[] {
    const all = this.draft.entries(list);
    if (all.length === 0) return [];
    const key = `all/${list}`;
    const shown = all.filter(
      (entry, at) => at < entriesAtFirst || this.unfolded.has(key) || this.leadsToRevealed(entry),
    );
    const look = lookOf(setting, list);
    const title = (entry: Field): string => `${look.noun} ${Number(lastName(entry)) + 1}`;
    const card = (entry: Field): HTMLElement =>
      element(
        "div",
        { className: "entry", id: idOf(entry), role: "group", ariaLabel: title(entry) },
        remarkSlot(entry),
        ...this.members(setting, entry, false),
        this.entryTools(entry, title(entry)),
      );
    const drawn = look.asCards ? shown.map(card) : [this.table(setting, shown, look.common, title)];
    return all.length > entriesAtFirst ? [...drawn, this.folder(key, `All ${all.length}`)] : drawn;
  }

  /** A row for each entry, and under it what the entry has beyond the columns. */
  private table(setting: Setting, entries: Field[], common: string[], title: (entry: Field) => string): HTMLElement {
    const columns = common.flatMap((name) => setting.members.filter((member) => member.name === name));
    const others = setting.members.filter((member) => !columns.includes(member));
    const rowsOf = (entry: Field): HTMLElement => {
      const key = `more/${entry}`;
      const cells = columns.map((column) => {
        const field = below(entry, column.name);
        const input = Object.assign(control(column, field, this.draft), {
          ariaLabel: `${words(column.name)} of ${title(entry)}`,
        });
        return element("td", {}, input, remarkSlot(field));
      });
      const tools = this.entryTools(entry, title(entry));
      if (others.length > 0) tools.prepend(this.folder(key, "More", `More settings of ${title(entry)}`));
      const isUnfolded = this.unfolded.has(key);
      const more = others.filter(({ name }) => isUnfolded || this.isShown(below(entry, name)));
      const details =
        more.length > 0 && element("div", { className: "unfolded" }, ...this.settings(more, entry, isUnfolded, false));
      return element(
        "tbody",
        { id: idOf(entry) },
        element("tr", {}, ...cells, element("td", {}, tools)),
        element(
          "tr",
          { className: "details" },
          element("td", { colSpan: columns.length + 1 }, remarkSlot(entry), details),
        ),
      );
    };
    const headings = columns.map(({ name }) => element("th", { scope: "col" }, words(name)));
    const head = element(
      "thead",
      {},
      element("tr", {}, ...headings, element("td", { className: others.length > 0 ? "three-tools" : "two-tools" })),
    );
    return element("div", { className: "rows" }, element("table", {}, head, ...entries.map(rowsOf)));
  }
}
