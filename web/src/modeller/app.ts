import { button, element } from "../dom";
import { themeButton } from "../theme";
import { call, type Check, type Remarks, type Start, type Table } from "./api";
import { suggestionLists } from "./controls";
import { askWhatToOpen, askWhereToSave, fileOrigin, type Origin } from "./dialogs";
import { changes, Draft } from "./draft";
import { Drawing } from "./drawing";
import { Editor } from "./editor";
import { switchedTables } from "./layout";
import { ProgressBar, Results } from "./results";

const checkDelay = 250;
const mostRemarksListed = 8;

/** The whole page: it joins the draft to its forms, its drawing, its runs and its file. */
export class App {
  private readonly draft: Draft;
  private readonly editor: Editor;
  private readonly drawing: Drawing;
  private readonly results = new Results(
    (scenario) => this.restore(scenario),
    (action) => this.attempt(action),
  );
  private readonly progress = new ProgressBar();

  private readonly title = element("span", { className: "file" });
  private readonly news = element("p", { className: "news", role: "status" });
  private readonly verdict = element("ul", {
    className: "verdict",
    ariaLive: "polite",
    ariaLabel: "Faults and notices",
  });
  private readonly picture = element("div", { className: "picture" });
  private readonly command = element("div", { className: "command" });
  private readonly toml = element("pre", { tabIndex: 0, ariaLabel: "The scenario as TOML" });
  private readonly suggestions = element("div", { hidden: true });
  private readonly model = element("main", { className: "model" });
  private readonly modelTab = button("Model", "Model", () => this.showResults(false));
  private readonly resultsTab = button("Results", "Results", () => this.showResults(true));
  private readonly undoButton = button("Undo", "Undo", () => this.undo());
  private readonly runButton = button("Run", "Run", () => this.attempt(() => this.run()));

  private origin: Origin = { scenario: {}, file: "scenario.toml" };
  private files: string[] = [];
  private lastCheck?: Check;
  private checkTimer = 0;
  private edits = 0;
  private hasRun = false;

  constructor(private readonly start: Start) {
    this.draft = new Draft([...switchedTables, ...start.declaration.models]);
    this.editor = new Editor(start.declaration, this.draft);
    this.drawing = new Drawing(this.draft, (field) => this.editor.goTo(field));
    this.draft.onChange = () => this.changed();
    this.layOut();
    addEventListener("keydown", (event) => this.press(event));
    // A run that outlived its page could never be cancelled.
    addEventListener("pagehide", () => this.progress.view.hidden || this.progress.cancel.click());
    addEventListener("beforeunload", (event) => this.isUnsaved && event.preventDefault());
    this.open(this.origin);
    this.attempt(async () => {
      await this.results.refresh(false);
      this.showResults(false);
      await (start.file ? this.open(await fileOrigin(start.file)) : this.askWhatToOpen());
    });
  }

  private get isUnsaved(): boolean {
    return JSON.stringify(this.draft.scenario) !== JSON.stringify(this.origin.scenario);
  }

  private layOut(): void {
    const { editor, runButton } = this;
    Object.assign(runButton, { className: "primary", title: "Run (Ctrl+Enter)", ariaKeyShortcuts: "Control+Enter" });
    const tools = [
      button("Open…", "Open", () => this.attempt(() => this.askWhatToOpen())),
      button("Save…", "Save", () => this.askWhereToSave()),
    ];
    const asFile = element("details", {}, element("summary", {}, "As a file"), this.toml);
    this.model.append(
      element("div", { className: "editor" }, editor.navigation, editor.form, editor.hint),
      element(
        "aside",
        { ariaLabel: "The scenario as a whole" },
        this.verdict,
        this.picture,
        element("footer", {}, this.command, asFile),
      ),
    );
    document.body.append(
      element(
        "header",
        { className: "bar" },
        element("h1", {}, "Gridwright", this.title),
        element("div", { className: "views" }, this.modelTab, this.resultsTab),
        element("div", { className: "tools" }, themeButton(), this.undoButton, ...tools, runButton),
      ),
      this.progress.view,
      this.news,
      this.model,
      this.results.view,
      this.suggestions,
    );
  }

  private press(event: KeyboardEvent): void {
    if (document.querySelector("dialog")) return;
    const isTyping = (event.target as HTMLElement).matches("input, select");
    const key = `${event.ctrlKey || event.metaKey ? "Control+" : ""}${event.key}`;
    if (key === "Control+Enter") this.runButton.click();
    else if (key === "Control+s") this.askWhereToSave();
    else if (key === "Control+z" && !isTyping) this.undo();
    else if (key === "/" && !isTyping && !this.model.hidden) this.editor.search.focus();
    else if (key === "Escape" && !this.progress.view.hidden) this.progress.cancel.click();
    else return;
    event.preventDefault();
  }

  private tell(text = "", isFault = false): void {
    this.news.textContent = text;
    this.news.classList.toggle("fault", isFault);
  }

  private attempt(action: () => Promise<void>): void {
    action().catch((error: Error) => this.tell(error.message, true));
  }

  private showResults(shows: boolean): void {
    this.model.hidden = shows;
    this.results.view.hidden = !shows;
    this.modelTab.ariaPressed = String(!shows);
    this.resultsTab.ariaPressed = String(shows);
    this.resultsTab.disabled = !this.results.latest;
  }

  private async listFiles(): Promise<void> {
    this.files = await call("files");
    this.suggestions.replaceChildren(...suggestionLists(this.draft, this.files));
  }

  private async askWhatToOpen(): Promise<void> {
    await this.listFiles();
    askWhatToOpen(this.start.examples, this.files, this.isUnsaved, (origin) => this.open(origin));
  }

  private open(origin: Origin): void {
    this.origin = origin;
    this.hasRun = false;
    this.restore(origin.scenario);
    this.draft.forgetHistory();
    this.undoButton.disabled = true;
    this.tell(origin.news);
    this.attempt(() => this.listFiles());
  }

  private restore(scenario: Table): void {
    this.lastCheck = undefined;
    this.verdict.replaceChildren();
    this.draft.replace(scenario);
    this.editor.reset();
    this.showResults(false);
    this.modelTab.focus();
  }

  private undo(): void {
    const focus = document.activeElement?.id;
    this.draft.undo();
    this.editor.draw(focus || undefined);
  }

  private askWhereToSave(): void {
    const { file, seal, command } = this.origin;
    const isPersons = command && !seal;
    askWhereToSave(this.start.folder, isPersons ? file.replace(/\.toml$/i, "-2.toml") : file, async (name) => {
      const scenario = structuredClone(this.draft.scenario);
      const saved = await call("save", { file: name, scenario, seal: (name === file && seal) || "" });
      this.origin = { scenario, file: name, ...saved };
      this.showFile();
      this.tell(`Saved. To run it: ${saved.command}`);
    });
  }

  private showFile(): void {
    const { file, command } = this.origin;
    const isSaved = Boolean(command) && !this.isUnsaved;
    this.title.textContent = isSaved ? file : `${file} · not saved`;
    document.title = `${file} · Gridwright modeller`;
    const lead = isSaved ? "This command runs it:" : "Save it to get the command that runs it.";
    this.command.replaceChildren(element("p", { className: "note" }, lead));
    if (!isSaved || !command) return;
    const copy = button("Copy", "Copy the command", () => this.attempt(() => navigator.clipboard.writeText(command)));
    this.command.append(element("code", {}, command), copy);
  }

  private changed(): void {
    const edit = ++this.edits;
    this.undoButton.disabled = !this.draft.canUndo;
    this.verdict.ariaBusy = "true";
    this.tell();
    this.showFile();
    this.picture.replaceChildren(...this.drawing.draw(this.lastCheck));
    const check = async (): Promise<void> => {
      const answer = await call("check", { scenario: this.draft.scenario });
      if (edit === this.edits) this.checked(answer);
    };
    clearTimeout(this.checkTimer);
    this.checkTimer = setTimeout(() => this.attempt(check), checkDelay);
  }

  private checked(check: Check): void {
    this.lastCheck = check;
    this.toml.textContent = check.toml.trim();
    this.suggestions.replaceChildren(...suggestionLists(this.draft, this.files));
    if (!this.picture.contains(document.activeElement)) this.picture.replaceChildren(...this.drawing.draw(check));
    this.showRemarks(
      check,
      check.isWhole ? "Ready to run." : "The values are valid. The rest is checked when it runs.",
    );
  }

  private showRemarks(remarks: Remarks, allIsWell: string, className = "ready"): void {
    const { editor } = this;
    editor.show(remarks);
    const items = [
      ...(remarks.faults.length === 0 ? [element("li", { className }, allIsWell)] : []),
      ...remarks.faults.map((fault) => editor.listed(fault, "fault")),
      ...remarks.notices.map((notice) => editor.listed(notice, "notice")),
    ];
    const rest = items.splice(mostRemarksListed);
    const more = element("details", {}, element("summary", {}, `${rest.length} more`), element("ul", {}, ...rest));
    this.verdict.replaceChildren(...items, ...(rest.length > 0 ? [element("li", {}, more)] : []));
    this.verdict.ariaBusy = "false";
  }

  private async run(): Promise<void> {
    if (!this.progress.view.hidden) return;
    const scenario = structuredClone(this.draft.scenario);
    const before = this.hasRun ? this.results.latest : undefined;
    const label = before ? changes(before.scenario, scenario) : this.origin.file;
    this.tell();
    const outcome = await this.progress.follow(call("run", { scenario, label }));
    if ("isCancelled" in outcome) {
      this.runButton.focus();
      return this.tell("The run was cancelled.");
    }
    this.showRemarks(outcome, "Ready to run.");
    const [fault] = outcome.faults;
    if (fault) {
      this.showResults(false);
      if (fault.field) this.editor.goTo(fault.field);
      return this.tell(`It cannot run yet: ${fault.message}`, true);
    }
    this.hasRun = true;
    await this.results.refresh(before !== undefined);
    this.showResults(true);
    this.resultsTab.focus();
    // A change that had no effect must not pass for one that made no difference.
    const [notice, ...others] = outcome.notices.map((it) => this.editor.listed(it, "").textContent);
    if (notice) this.tell(`Note: ${notice}${others.length > 0 ? ` (and ${others.length} more beside the model)` : ""}`);
  }
}
