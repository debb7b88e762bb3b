import { button, download, element } from "../dom";
import { Formatter } from "../format";
import { address, call, type Progress, type Result, type Table } from "./api";

const formatter = new Formatter({ origin: null });

/** The runs so far, and the report on those that are ticked. */
export class Results {
  private readonly list = element("ul");
  private readonly reports = element("div", { className: "reports" });
  private readonly tools = element("div", { className: "tools" });
  readonly view = element(
    "div",
    { className: "results", hidden: true },
    element(
      "aside",
      {},
      element("h2", {}, "Runs"),
      element("p", { className: "note" }, "Tick several to compare them with the earliest. The last 8 are kept."),
      this.list,
      this.tools,
    ),
    this.reports,
  );
  private runs: Result[] = [];
  private ticked = new Set<string>();

  constructor(
    private readonly restore: (scenario: Table) => void,
    attempt: (action: () => Promise<void>) => void,
  ) {
    const save = async (): Promise<void> => {
      for (const { src } of this.reports.querySelectorAll("iframe"))
        download("report.html", "text/html", await (await fetch(src)).text());
    };
    this.tools.append(button("Download the report", "Download the report", () => attempt(save)));
  }

  get latest(): Result | undefined {
    return this.runs.at(-1);
  }

  /** Shows the latest run, beside the one before it if `compares`. */
  async refresh(compares: boolean): Promise<void> {
    this.runs = await call("results");
    this.ticked = new Set(this.runs.slice(compares ? -2 : -1).map(({ id }) => id));
    this.list.replaceChildren(...this.runs.map((run) => this.item(run)).reverse());
    this.showReport();
  }

  private item({ id, label, scenario }: Result): HTMLElement {
    const box = element("input", { type: "checkbox", checked: this.ticked.has(id) });
    box.onchange = () => {
      if (!this.ticked.delete(id)) this.ticked.add(id);
      this.showReport();
    };
    const [title, ...change] = label.split(": ");
    const text = element("span", {}, element("b", {}, title), " ", element("small", {}, change.join(": ")));
    const edit = button("Edit", `Edit the scenario of run ${id}`, () => this.restore(scenario));
    return element("li", {}, element("label", {}, box, text), edit);
  }

  private showReport(): void {
    const runs = this.runs.filter(({ id }) => this.ticked.has(id));
    const groups = [true, false]
      .map((kind) => runs.filter((run) => run.isOfJobs === kind))
      .filter(({ length }) => length);
    const report = (group: Result[]): HTMLElement => {
      const frame = element("iframe", {
        title: "Report",
        src: address("/report", { runs: group.map(({ id }) => id).join(",") }),
      });
      frame.sandbox.add("allow-scripts", "allow-downloads", "allow-modals");
      return element(
        "div",
        {},
        groups.length > 1 && element("h3", {}, group.map(({ label }) => label).join("; ")),
        frame,
      );
    };
    this.tools.hidden = runs.length === 0;
    this.reports.replaceChildren(...groups.map(report));
  }
}

function progressText({ stage, simulation = 1, seconds, events, arrived = 0, arrivals = 0 }: Progress): string {
  if (stage === "building") return "Reading the jobs and building the model";
  if (stage === "gathering") return "Gathering the results";
  if (events === undefined) return "Simulating";
  const count = (number: number): string => formatter.text(number, "count");
  const jobs = arrived < arrivals ? `${count(arrived)} of ${count(arrivals)} arrivals` : `${count(events)} events`;
  if (simulation > 1) return `Simulation ${count(simulation)} of this model: ${jobs}`;
  return `Simulated ${formatter.text(seconds, "duration")}: ${jobs}`;
}

/** How far the run under way has come, and the button that cancels it. */
export class ProgressBar {
  private readonly bar = element("progress", { ariaLabel: "Progress of the run" });
  private readonly text = element("span");
  readonly cancel = button("Cancel", "Cancel the run", () => void call("cancel").catch(() => {}));
  readonly view = element("div", { className: "progress", hidden: true }, this.bar, this.text, this.cancel);

  /** Shows the progress until `run` is settled. */
  async follow<Outcome>(run: Promise<Outcome>): Promise<Outcome> {
    const poll = async (): Promise<void> => {
      const progress = await call("progress").catch(() => null);
      if (progress) this.show(progress);
    };
    this.show({ stage: "building" });
    this.view.hidden = false;
    const timer = setInterval(() => void poll(), 200);
    try {
      return await run;
    } finally {
      clearInterval(timer);
      this.view.hidden = true;
    }
  }

  /** Once every job has arrived, nothing says how much is left, and the bar only shows life. */
  private show(progress: Progress): void {
    const { simulation, arrived = 0, arrivals = 0 } = progress;
    if (simulation === 1 && arrived < arrivals) this.bar.value = arrived / arrivals;
    else this.bar.removeAttribute("value");
    this.text.textContent = progressText(progress);
  }
}
