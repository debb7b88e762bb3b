import "../theme.css";
import "./report.css";

import { button, element } from "../dom";
import { Formatter } from "../format";
import type { Page } from "../page";
import { themeButton } from "../theme";
import { blockElement } from "./blocks";

const page = JSON.parse(document.getElementById("page")?.textContent ?? "") as Page;
const formatter = new Formatter(page.locale);

function figureElement({ key, label, unit, value, beside }: Page["figures"][number]): HTMLElement {
  const shown = element("data", { value: String(value) }, formatter.text(value, unit));
  shown.dataset.key = key;
  const aside = beside && element("small", {}, `${beside.label} ${formatter.text(beside.value, unit)}`);
  return element("div", { className: "card" }, element("dt", {}, label), element("dd", {}, shown, aside));
}

function opening(): HTMLElement {
  const printButton = button("Print", "Print this report", () => {
    print();
  });
  const tools = element("div", { className: "tools" }, themeButton(), printButton);
  return element(
    "header",
    {},
    element("div", { className: "masthead" }, element("p", {}, page.title), tools),
    element("h1", {}, page.answer),
    ...page.cautions.map((caution) => element("p", { className: "caution" }, caution)),
    element("dl", { className: "figures" }, ...page.figures.map(figureElement)),
  );
}

function sectionElement({ title, blocks }: Page["sections"][number]): HTMLElement {
  const cards = blocks.map((block) => blockElement(block, formatter));
  return element("section", {}, element("h2", {}, title), element("div", { className: "blocks" }, ...cards));
}

document.title = `${page.title} · Gridwright`;
document.body.append(
  element(
    "main",
    {},
    opening(),
    ...page.sections.map(sectionElement),
    element("footer", {}, `Made by Gridwright ${page.version}. This file needs no network.`),
  ),
);
