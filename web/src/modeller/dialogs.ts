import { button, element } from "../dom";
import { call, type Example, type Table } from "./api";
import { starters, words } from "./layout";

/** A scenario, and where it came from. */
export interface Origin {
  scenario: Table;
  /** Its name, or the one to propose. */
  file: string;
  /** Lets a save replace that file. */
  seal?: string;
  /** Runs the file; empty if there is none yet. */
  command?: string;
  news?: string;
}

const mostFilesShown = 12;
const firstTopics = ["", "grid", "network", "slurm", "maui"];

/** Shows a dialog. `attempt` closes it after an action, or shows why the action failed. */
function showDialog(
  title: string,
  content: (attempt: (action: () => Promise<void> | void) => void) => HTMLElement[],
): HTMLDialogElement {
  const fault = element("p", { className: "fault", role: "alert" });
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove() });
  const attempt = (action: () => Promise<void> | void): void => {
    Promise.resolve()
      .then(action)
      .then(
        () => dialog.close(),
        (error: Error) => {
          fault.textContent = error.message;
          fault.scrollIntoView({ block: "nearest" });
        },
      );
  };
  const close = button("✕", "Close", () => dialog.close());
  dialog.append(element("header", {}, element("h2", {}, title), close), fault, ...content(attempt));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function fileForm(input: HTMLInputElement, label: string, action: string, submit: () => void): HTMLElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit();
  };
  Object.assign(input, { required: true, spellcheck: false, autocomplete: "off" });
  return element(
    "form",
    { onsubmit },
    element("label", {}, label, input),
    element("button", { className: "primary" }, action),
  );
}

export async function fileOrigin(file: string): Promise<Origin> {
  const opened = await call("open", { file });
  return opened.command ? opened : { scenario: opened.scenario, file: "scenario.toml" };
}

async function exampleOrigin(name: string): Promise<Origin> {
  const { scenario, copied } = await call("example", { name });
  const news = copied.length > 0 ? `The example's data is now in ${copied[0]?.replace(/[^/]*$/, "")}` : undefined;
  return { scenario, file: name.replace(/.*\//, ""), news };
}

export function askWhatToOpen(
  examples: Example[],
  files: string[],
  warns: boolean,
  open: (origin: Origin) => void,
): void {
  const dialog = showDialog("Start from", (attempt) => {
    const choice = (title: string, about: string, origin: () => Promise<Origin> | Origin): HTMLElement =>
      element(
        "button",
        { className: "choice", onclick: () => attempt(async () => open(await origin())) },
        element("b", {}, title),
        about && element("small", {}, about),
      );
    const group = (title: string, choices: HTMLElement[]): HTMLElement =>
      element("section", {}, element("h3", {}, title), element("div", { className: "choices" }, ...choices));
    const input = element("input", { placeholder: "scenario.toml" });
    input.setAttribute("list", "suggestions/path");
    const scenarios = files.filter((file) => file.toLowerCase().endsWith(".toml")).slice(0, mostFilesShown);
    const ownFiles = group(
      "A file in this folder",
      scenarios.map((file) => choice(file, "", () => fileOrigin(file))),
    );
    ownFiles.append(
      fileForm(input, "Scenario or log", "Open", () => attempt(async () => open(await fileOrigin(input.value.trim())))),
    );
    const topicOf = ({ name }: Example): string => name.slice(0, Math.max(0, name.indexOf("/")));
    const topics = [...new Set([...firstTopics, ...examples.map(topicOf)])];
    const example = ({ name, about }: Example): HTMLElement =>
      choice(words(name.replace(/.*\/|\.toml$/g, "").replaceAll("-", " ")), about, () => exampleOrigin(name));
    const warning = element("p", { className: "notice" }, "The scenario has unsaved changes, which this will discard.");
    return [
      ...(warns ? [warning] : []),
      group(
        "Something simple",
        starters.map(({ name, about, scenario }) => choice(name, about, () => ({ scenario, file: "scenario.toml" }))),
      ),
      ownFiles,
      ...topics.map((topic) =>
        group(topic ? `Examples: ${topic}` : "Examples", examples.filter((it) => topicOf(it) === topic).map(example)),
      ),
    ];
  });
  dialog.className = "wide";
  dialog.querySelector<HTMLElement>(".choice")?.focus();
}

export function askWhereToSave(folder: string, proposal: string, save: (file: string) => Promise<void>): void {
  const input = element("input", { value: proposal });
  const typed = (): string => input.value.trim().replace(/(\.toml)?$/i, (ending) => ending || ".toml");
  showDialog("Save the scenario", (attempt) => [
    fileForm(input, "File name", "Save", () => attempt(() => save(typed()))),
    element("p", { className: "note" }, `In ${folder}. A file that a person wrote or edited is never overwritten.`),
  ]);
  input.focus();
  input.setSelectionRange(0, proposal.length - ".toml".length);
}
