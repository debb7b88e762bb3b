import { Chart } from "../charts/chart";
import { toCsv } from "../csv";
import { button, download, element } from "../dom";
import type { Formatter } from "../format";
import type { Block, Choice, Data, Listing } from "../page";
import { table } from "./table";

/** With more options than this, a choice of tables opens with the first and not with all. */
const mostShownTogether = 6;

function fileName(title: string, ending: string): string {
  return `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${ending}`;
}

function card(block: Block, className: string, tools: HTMLElement[], ...content: HTMLElement[]): HTMLElement {
  const heading = element(
    "header",
    {},
    element("h3", {}, block.title),
    element("div", { className: "tools" }, ...tools),
  );
  const note = block.note && element("p", { className: "note" }, block.note);
  return element("article", { className: `card ${className}` }, heading, ...content, note);
}

function dataCard(data: Data, formatter: Formatter, charts: Chart[]): HTMLElement {
  const width = data.wide ? "wide" : "";
  const saveCsv = button("CSV", `Save as CSV: ${data.title}`, () =>
    download(fileName(data.title, "csv"), "text/csv", toCsv(data, formatter)),
  );
  if (data.type === "table") return card(data, `of-rows ${width}`, [saveCsv], table(data, formatter));

  const chart = new Chart(data, formatter);
  charts.push(chart);
  const saveSvg = button("SVG", `Save as SVG: ${data.title}`, () =>
    download(fileName(data.title, "svg"), "image/svg+xml", chart.svg()),
  );
  const numbers = element("div", { hidden: true });
  const showNumbers = button("Table", `Show as a table: ${data.title}`, () => {
    if (!numbers.hasChildNodes()) numbers.append(table(data, formatter));
    numbers.hidden = !numbers.hidden;
    showNumbers.ariaPressed = String(!numbers.hidden);
  });
  return card(data, width, [showNumbers, saveSvg, saveCsv], chart.element, numbers);
}

function choiceCard(choice: Choice, formatter: Formatter): HTMLElement {
  const { options } = choice;
  const picker = element("select", {}, ...options.map(({ name }, i) => new Option(name, String(i))));
  if (options.every(({ blocks }) => blocks.every(({ type }) => type === "table"))) {
    const isFew = options.length <= mostShownTogether;
    picker.add(new Option(`All ${options.length}`, "all", isFew, isFew), 0);
  }
  const shown = element("div", { className: "blocks" });
  const charts: Chart[] = [];
  picker.onchange = () => {
    for (const chart of charts.splice(0)) chart.dispose();
    const chosen = options.filter((_, i) => picker.value === "all" || picker.value === String(i));
    shown.replaceChildren(...chosen.flatMap(({ blocks }) => blocks.map((data) => dataCard(data, formatter, charts))));
  };
  picker.dispatchEvent(new Event("change"));
  const label = element("label", { className: "picker" }, choice.title, picker);
  const note = choice.note && element("p", { className: "note" }, choice.note);
  return element("div", { className: "choice wide" }, label, shown, note);
}

function listingCard(listing: Listing): HTMLElement {
  const { file, text } = listing;
  const tools = file ? [button("Save", `Save as ${file}`, () => download(file, "text/plain", text))] : [];
  return card(listing, "of-rows wide", tools, element("pre", { tabIndex: 0 }, text));
}

export function blockElement(block: Block, formatter: Formatter): HTMLElement {
  if (block.type === "choice") return choiceCard(block, formatter);
  return block.type === "listing" ? listingCard(block) : dataCard(block, formatter, []);
}
