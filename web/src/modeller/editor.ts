import { button, element } from "../dom";
import type { Remark, Remarks, Setting } from "./api";
import { idOf, showDefaults } from "./controls";
import { above, below, type Draft, type Field } from "./draft";
import { Forms } from "./forms";
import { type Section, sectionOf, sections } from "./layout";

/** The sections, the search, and the form that they choose. */
export class Editor {
  readonly navigation = element("nav", { ariaLabel: "Parts of the scenario" });
  readonly search = element("input", {
    type: "search",
    placeholder: "Search settings  /",
    ariaLabel: "Search settings",
  });
  readonly form = element("div", { className: "form" });
  readonly hint = element("p", { id: "hint" });
  private readonly forms: Forms;
  private readonly tabs = new Map<Section, HTMLButtonElement>();
  private current = sections[0] as Section;
  private remarks: Remarks = { faults: [], notices: [] };

  constructor(
    declaration: Setting,
    private readonly draft: Draft,
  ) {
    this.forms = new Forms(declaration, draft);
    this.forms.redraw = (focus) => this.draw(focus);
    for (const section of sections) {
      this.tabs.set(section, element("button", { type: "button", onclick: () => this.open(section) }, section.title));
    }
    this.navigation.append(...this.tabs.values(), this.search);
    this.search.oninput = () => this.draw();
    this.form.addEventListener("input", () => showDefaults(this.form, draft));
    this.form.addEventListener("focusin", ({ target }) => this.explain(target as HTMLInputElement));
  }

  /** For another scenario. */
  reset(): void {
    this.forms.reset();
    this.remarks = { faults: [], notices: [] };
    const model = this.draft.switches.find((name) => name !== "broker" && this.draft.get(name));
    const firstUsed = sections.find(({ parts }) => parts.some((part) => part && this.draft.get(part)));
    this.open((model ? sectionOf(model) : firstUsed) ?? (sections[0] as Section));
  }

  goTo(field: Field): void {
    this.forms.reveal(field);
    this.open(sectionOf(field) ?? this.current, idOf(field));
  }

  draw(focus?: string): void {
    const query = this.search.value.trim();
    for (const [section, tab] of this.tabs) tab.ariaCurrent = String(!query && section === this.current);
    const scrolled = this.form.scrollTop;
    this.form.replaceChildren(...(query ? this.forms.search(query) : this.forms.section(this.current)));
    this.form.scrollTop = scrolled;
    showDefaults(this.form, this.draft);
    this.show(this.remarks);
    if (focus === undefined) return;
    const target =
      document.getElementById(focus) ?? document.getElementById(focus.replace("field/", "remark/"))?.parentElement;
    const first = (target ?? this.form).querySelector<HTMLElement>("input, select");
    (first ?? target ?? this.form.querySelector("button"))?.focus();
  }

  /** Writes each remark beside its field, or else beside the nearest thing around it that is shown. */
  show(remarks: Remarks): void {
    this.remarks = remarks;
    for (const slot of this.form.querySelectorAll(".remark")) slot.replaceChildren();
    for (const control of this.form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
    const place = ({ field, message }: Remark, className: string): void => {
      let shown = field;
      while (shown && !document.getElementById(`remark/${shown}`)) shown = above(shown);
      const isOwn = shown === field;
      if (!shown || (!isOwn && sectionOf(shown) !== sectionOf(field))) return;
      document
        .getElementById(`remark/${shown}`)
        ?.append(element("span", { className }, isOwn ? message : `${this.keyOf(field)}: ${message}`));
      const control = document.getElementById(idOf(field));
      if (control?.matches("input, select") && className === "fault") control.ariaInvalid = "true";
    };
    for (const fault of remarks.faults) place(fault, "fault");
    for (const notice of remarks.notices) place(notice, "notice");
    for (const [section, tab] of this.tabs) {
      tab.classList.toggle(
        "faulty",
        remarks.faults.some(({ field }) => field && sectionOf(field) === section),
      );
    }
  }

  /** A remark as an item of a list, with the way to its field. */
  listed({ field, message }: Remark, className: string): HTMLElement {
    const key = this.keyOf(field);
    const link = field && button(key, `Go to ${key}`, () => this.goTo(field));
    return element("li", { className }, link, link && ": ", message);
  }

  /** As `--set` knows it. */
  private keyOf(field: Field): string {
    const typedKey = /\/(key|value)$/.test(field) && this.draft.text(below(above(field), "key"));
    if (typedKey) return `${this.keyOf(above(above(field)))}.${typedKey}`;
    let way = "";
    const names = field.split("/").map((name) => {
      way = below(way, name);
      return /^\d+$/.test(name) ? this.draft.nameOf(way) : name;
    });
    return names.join(".");
  }

  private explain({ dataset, name }: HTMLInputElement): void {
    if (dataset.hint) this.hint.replaceChildren(element("code", {}, this.keyOf(name)), " ", dataset.hint);
  }

  private open(section: Section, focus?: string): void {
    this.current = section;
    this.search.value = "";
    this.form.scrollTop = 0;
    this.hint.replaceChildren("Values in grey italics are defaults. The field that you are in is explained here.");
    this.draw(focus);
  }
}
