import { element } from "../dom";
import type { Check } from "./api";
import { below, type Draft, type Field } from "./draft";
import { words } from "./layout";
import { networkDrawing, networkOf, sketchedNetwork } from "./network";

type Tier = [kind: string, title: string, parts: Element[]];

const mostBoxes = 12;
const mostBoxesOfModel = 4;
const mostMachines = 48;

function counted(count: number | string, noun: string): string {
  const number = Number(count);
  return `${Number.isFinite(number) ? number.toLocaleString("en-US") : count} ${noun}${number === 1 ? "" : "s"}`;
}

/** The scenario from top to bottom: jobs, who places them, the network, and where they run. */
export class Drawing {
  constructor(
    private readonly draft: Draft,
    private readonly goTo: (field: Field) => void,
  ) {}

  draw(check?: Check): HTMLElement[] {
    const { draft } = this;
    const isSketched = draft.get("platform/file") ?? (!draft.get("platform/link") && draft.get("platform/cluster"));
    const network = isSketched && check?.sketch ? sketchedNetwork(check.sketch, draft) : networkOf(draft);
    const hasHosts = ["file", "host", "cluster"].some((name) => draft.get(below("platform", name)));
    const machines = this.machines();
    const models = draft.switches.filter((name) => name !== "broker" && draft.get(name));
    const jobs = this.jobs();
    const isOtherModel = models.some((name) => name !== "data");
    if (!isOtherModel && jobs.length === 0) jobs.push(this.gap("workload/generator", "Add jobs"));
    if (!isOtherModel && !hasHosts && machines.length === 0)
      machines.push(this.gap("site", "As the jobs need; or add some"));
    const tiers: Tier[] = [
      ["jobs", check?.jobs ? counted(check.jobs, "job") : "Jobs", jobs],
      ["users", "Users' brokers", models.length > 0 && !draft.get("broker") ? [] : this.brokers()],
      ...models.map((name): Tier => ["policy", words(name), this.model(name)]),
      ["network", "Network", network.points.length > 0 ? [networkDrawing(network, this.goTo)] : []],
      ["policy", "Policy", isOtherModel ? [] : this.scheduler(hasHosts)],
      ["machines", draft.get("site") ? "Sites" : "Machines", machines],
    ];
    return tiers
      .filter(([, , parts]) => parts.length > 0)
      .map(([kind, title, parts]) =>
        element("div", { className: `tier ${kind}` }, element("h3", {}, title), element("div", {}, ...parts)),
      );
  }

  private box(field: Field, title: string, ...details: (string | HTMLElement)[]): HTMLElement {
    const lines = details.filter(Boolean).map((detail) => element("small", {}, detail));
    return element("button", { className: "box", onclick: () => this.goTo(field) }, element("b", {}, title), ...lines);
  }

  private gap(field: Field, text: string): HTMLElement {
    return element("button", { className: "box gap", onclick: () => this.goTo(field) }, text);
  }

  private boxes(list: Field, details: (entry: Field) => (string | HTMLElement)[], noun: string): HTMLElement[] {
    const entries = this.draft.entries(list);
    const shown = entries.length > mostBoxes ? entries.slice(0, mostBoxes - 1) : entries;
    const title = (entry: Field): string => this.draft.text(below(entry, "name")) || noun;
    const drawn = shown.map((entry) => this.box(entry, title(entry), ...details(entry)));
    return shown === entries ? drawn : [...drawn, this.gap(list, `and ${entries.length - shown.length} more`)];
  }

  /** Those of the named settings that have a value, each after its name. */
  private facts(table: Field, ...names: string[]): string[] {
    const values = names.map((name) => [name.replaceAll("_", " "), this.draft.text(below(table, name))]);
    return values.filter(([, value]) => value).map((fact) => fact.join(" "));
  }

  /** Any table, as a box for its own values and one for each entry or table in it. */
  private model(field: Field): HTMLElement[] {
    const names = (table: Field): string[] =>
      Object.keys(this.draft.get(table) ?? {}).filter((name) => name !== "name");
    const firstFacts = (table: Field): string[] =>
      this.facts(table, ...names(table))
        .slice(0, 3)
        .map((fact) => fact.replace(/\S*\//g, ""));
    const inner = names(field).flatMap((name) => {
      const member = below(field, name);
      if (this.draft.text(member)) return [];
      if (!Array.isArray(this.draft.get(member))) return [this.box(member, words(name), ...firstFacts(member))];
      const count = this.draft.entries(member).length;
      if (count > mostBoxesOfModel) return [this.box(member, counted(count, name))];
      return this.boxes(member, (entry) => [name, ...firstFacts(entry).slice(0, 2)], words(name));
    });
    return [this.box(field, "Rules", ...firstFacts(field)), ...inner];
  }

  private jobs(): HTMLElement[] {
    const { draft } = this;
    const file = (field: Field, title: string): HTMLElement[] =>
      draft.get(field) ? [this.box(field, title, draft.text(field).replace(/[^, ]*\//g, ""))] : [];
    const singles = draft.entries("workload/job").length;
    const generator = (entry: Field): string[] => [
      counted(draft.text(below(entry, "jobs")) || 0, "job"),
      ...this.facts(entry, "user", "users"),
    ];
    return [
      ...file("workload/file", "Log"),
      ...file("workload/transfers", "Transfers"),
      ...this.boxes("workload/generator", generator, "Generator"),
      ...(singles > 0 ? [this.box("workload/job", counted(singles, "single job"))] : []),
    ];
  }

  private brokers(): HTMLElement[] {
    const hasChoice = this.draft.entries("site").length > 1;
    if (!this.draft.get("broker")) return hasChoice ? [this.gap("broker", "None: each job must name its site")] : [];
    const wishes = (table: Field): string[] =>
      this.facts(table, "strategy", "deadline", "deadline_factor", "budget", "budget_factor");
    const users = this.boxes("broker/user", wishes, "User");
    return [
      ...users,
      this.box("broker/strategy", users.length > 0 ? "Anyone else" : "Every user", ...wishes("broker")),
    ];
  }

  private scheduler(hasHosts: boolean): HTMLElement[] {
    const { draft } = this;
    const sites = draft.entries("site");
    const hasQueue = (site: Field): boolean => ["", "space"].includes(draft.text(below(site, "sharing")));
    if (sites.length > 0 ? !sites.some(hasQueue) : hasHosts) return [];
    const files = draft.text("config_files").replace(/[^, ]*\//g, "");
    const policy = draft.text("scheduler/policy") || (files ? "As configured" : "easy");
    return [this.box("scheduler/policy", policy, files, ...this.facts("scheduler", "order", "backfill_order"))];
  }

  /** A square for each machine, and their totals. */
  private hardware(groups: Field[]): (string | HTMLElement)[] {
    const squares = element("span", { className: "squares", ariaHidden: "true" });
    let [machines, cores] = [0, 0];
    for (const group of groups) {
      const count = Number(this.draft.text(below(group, "count"))) || hostsIn(this.draft.text(below(group, "name")));
      machines += count;
      cores += count * (Number(this.draft.text(below(group, "cores"))) || 1);
    }
    for (let drawn = 0; drawn < Math.min(machines, mostMachines); ++drawn) squares.append(element("i"));
    if (machines > mostMachines) squares.append("…");
    return machines > 0
      ? [
          squares,
          [counted(machines, "machine"), counted(cores, "core")].map((it) => it.replace(" ", "\u00a0")).join(", "),
        ]
      : [];
  }

  private machines(): HTMLElement[] {
    const { draft } = this;
    const site = (entry: Field): (string | HTMLElement)[] => [
      ...this.hardware(draft.entries(draft.get(below(entry, "nodes")) ? below(entry, "nodes") : "nodes")),
      [...this.facts(entry, "sharing", "price"), ...this.facts(below(entry, "scheduler"), "policy")].join(", "),
    ];
    if (draft.get("site")) return this.boxes("site", site, "Site");
    const group = (entry: Field): (string | HTMLElement)[] => [
      ...this.hardware([entry]),
      this.facts(entry, "speed", "memory").join(", "),
    ];
    if (draft.get("nodes")) return this.boxes("nodes", group, "Cluster");
    if (draft.get("cores")) return [this.box("cores", counted(draft.text("cores"), "core"))];
    return draft.get("config_files") ? [this.box("config_files", "As configured")] : [];
  }
}

/** How many machines a name such as `n[01-16,20]` stands for. */
function hostsIn(name: string): number {
  const size = (range: string): number => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return last - first + 1 || 1;
  };
  const lists = [...name.matchAll(/\[(.*?)\]/g)].map(([, list = ""]) => list.split(","));
  return lists.reduce((count, ranges) => count * ranges.reduce((sum, range) => sum + size(range), 0), 1);
}
