import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chartsAreDrawn, chromiumPath, gridwright, launch, scratchFolder, visit } from "./support.js";

const folder = scratchFolder();
const hostile = "</script><img src=x onerror=alert(1)>";

// Each has a command, the part of its JSON that the opening figures come from, and some of its charts and tables.
const kinds = {
  replay: ["simulate examples/cluster.swf", (json) => json, ["Utilization", "Queue length", "Mean wait by user"]],
  change: [
    "simulate examples/cluster.swf --set scheduler.backfill_order=shortest --seeds 3",
    (json) => json.comparison.changed,
    ["Who gains and loses, by user"],
  ],
  grid: ["simulate examples/grid/tutorial.toml", (json) => json, ["Jobs done, by site", "Money spent, by site"]],
  network: ["simulate examples/network/dumbbell.toml", (json) => json, ["Topology, with each link's mean load"]],
  slurm: ["simulate examples/slurm/site.toml", (json) => json, ["Use against target, by account"]],
  allocation: [
    "place examples/placement/solver.json",
    (json) => json,
    ["Load per processor", "Traffic between processors"],
  ],
  workflow: [
    "place examples/placement/heft.json --evaluations 200",
    (json) => json,
    ["The planned schedule", "The best so far"],
  ],
  sweep: [
    "sweep examples/cluster.swf --vary cores=128..256:32 --vary scheduler.policy=fcfs,easy --seeds 3",
    (json) => json.combinations.find(({ rank }) => rank === 1).mean,
    ["Mean wait by cores", "Mean wait as a map"],
  ],
  tuning: [
    "tune examples/cluster.swf --minimize mean_bounded_slowdown --require max_wait<=1.5x --evaluations 30",
    (json) => json.comparison.changed,
    ["The best so far", "To paste into the scenario"],
  ],
  balancing: ["simulate examples/balancing/sender-receiver.toml", (json) => json, ["Imbalance over time"]],
  pools: [
    "place examples/volumes/requests.csv --pools examples/volumes/pools.json --method ffd",
    (json) => json,
    ["How full each pool is"],
  ],
  volumes: ["simulate examples/volumes-iops.toml", (json) => json.schedulers.ffd, ["Pools in use"]],
  usage: [
    "usage examples/usage/cluster.sacct --rates examples/usage/rates.toml",
    (json) => json.total,
    ["Charged hours by month", "Account physics", "User alice", "Core-hours held, by user"],
  ],
};

describe("a report", { skip: !chromiumPath && "there is no Chromium" }, () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  async function open(name, options) {
    const opened = await visit(browser, pathToFileURL(join(folder, name)).href, options);
    await chartsAreDrawn(opened.page);
    return opened;
  }

  async function saved(page, label) {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByLabel(label, { exact: true }).click()]);
    return readFileSync(await file.path(), "utf8").replace("\uFEFF", "");
  }

  const titlesOf = (page) => page.locator("h3").allTextContents();
  const figuresOf = (page) =>
    page.locator(".figures data").evaluateAll((all) => all.map((data) => [data.dataset.key, Number(data.value)]));

  for (const [kind, [command, figuresIn, wanted]] of Object.entries(kinds)) {
    test(`of ${kind} is drawn offline, and has the figures of the JSON`, async () => {
      const json = JSON.parse(gridwright(folder, `${command} --format json --report ${kind}.html`));
      const { page, faults, requests } = await open(`${kind}.html`);
      const figures = await figuresOf(page);
      assert.ok(figures.length >= 3);
      for (const [key, value] of figures) assert.equal(value, figuresIn(json)[key], key);
      const titles = await titlesOf(page);
      for (const title of wanted) assert.ok(titles.includes(title), `${title} is not among ${titles}`);
      assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/);
      assert.deepEqual([faults, requests], [[], []]);
      await page.close();
    });
  }

  test("of two folders shows their differences", async () => {
    gridwright(folder, "simulate examples/cluster.swf --policy fcfs --out before");
    const json = JSON.parse(gridwright(folder, "simulate examples/cluster.swf --out after --format json"));
    gridwright(folder, "report before after --out two.html");
    const { page, faults } = await open("two.html", { colorScheme: "dark" });
    assert.match(await page.locator("h1").innerText(), /^Against “before”, “after” lowers the mean wait by \d+%/);
    assert.deepEqual((await figuresOf(page))[0], ["mean_wait", json.mean_wait]);
    assert.match(await saved(page, "Save as CSV: Settings that differ"), /^scheduler.policy,fcfs,easy$/m);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 21, 28)");
    await page.getByLabel("Switch between light and dark").click();
    await page.getByRole("combobox", { name: "Run" }).selectOption({ label: "after" });
    await chartsAreDrawn(page);
    assert.deepEqual(faults, []);
  });

  test("prints from its button", async () => {
    gridwright(folder, "simulate examples/cluster.swf --report printed.html");
    const { page, faults } = await open("printed.html");
    await page.evaluate(() => addEventListener("beforeprint", () => (document.title = "printing")));
    await page.getByLabel("Print this report").click();
    await page.waitForFunction(() => document.title === "printing");
    assert.deepEqual(faults, []);
  });

  test("keeps names as text in the page, a tooltip, SVG and CSV", async () => {
    const rows = [`"${hostile}",0,100,2,"${hostile}"`, "b,10,50,2,=cmd()"];
    writeFileSync(join(folder, "names.csv"), ["id,submit,runtime,cores,user", ...rows].join("\n"));
    gridwright(folder, "simulate names.csv --cores 2 --report names.html");
    const { page, faults, requests } = await open("names.html");
    await page.getByRole("img", { name: "Every job on its cores" }).hover();
    await page.locator(".tip dd", { hasText: hostile }).first().waitFor();
    await page.getByLabel("Show as a table: Every job on its cores").click();
    assert.equal(await page.locator("td", { hasText: hostile }).count(), 2);
    assert.match(await saved(page, "Save as CSV: Mean wait by user"), /^'=cmd\(\),90$/m);
    const svg = await saved(page, "Save as SVG: Every job on its cores");
    const parsed = await page.evaluate((text) => {
      const drawing = new DOMParser().parseFromString(text, "image/svg+xml");
      return [drawing.documentElement.tagName, drawing.querySelectorAll("img, script, parsererror").length];
    }, svg);
    assert.deepEqual(parsed, ["svg", 0]);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual([faults, requests], [[], []]);
  });

  test("gives dates in the zone of the run, across a change of the clocks", async () => {
    const rows = ["winter,2025-03-29 12:00,3600", "summer,2025-03-31 12:00,3600"];
    writeFileSync(join(folder, "spring.csv"), ["id,submit,runtime", ...rows].join("\n"));
    gridwright(folder, "simulate spring.csv --cores 1 --tz Europe/Berlin --report spring.html");
    const csv = await saved((await open("spring.html")).page, "Save as CSV: Every job on its cores");
    assert.match(csv, /Start \(Europe\/Berlin\)/);
    assert.match(csv, /2025-03-29 12:00:00,2025-03-29 13:00:00,winter/);
    assert.match(csv, /2025-03-31 12:00:00,2025-03-31 13:00:00,summer/);
  });

  test("zooms its schedule", async () => {
    const { page, faults } = await open("replay.html");
    const chart = page.getByRole("img", { name: "Every job on its cores" });
    const boxes = await chart.locator("svg path").count();
    await chart.hover();
    await page.keyboard.down("Control");
    for (let turn = 0; turn < 4; ++turn) await page.mouse.wheel(0, -500);
    await page.waitForFunction(
      ([drawing, most]) => drawing.querySelectorAll("svg path").length < most,
      [await chart.elementHandle(), 0.9 * boxes],
    );
    assert.deepEqual(faults, []);
  });

  test("prints within the width of the paper", async () => {
    const { page } = await open("usage.html", { viewport: { width: 1400, height: 900 } });
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 690, height: 900 });
    assert.equal(await page.getByLabel("Print this report").isVisible(), false);
    const overflows = (all) => all.filter((part) => part.scrollWidth > part.clientWidth + 1).length;
    assert.equal(await page.locator("html, .rows, .card").evaluateAll(overflows), 0);
  });

  test("shows every column of a comparison on a phone", async () => {
    const change = "simulate examples/slurm/site.toml --set config.PriorityWeightAge=9000 --seeds 2";
    gridwright(folder, ...change.split(" "), "--report", "phone.html");
    const { page } = await open("phone.html", { viewport: { width: 360, height: 740 } });
    const table = page.locator(".rows", { has: page.getByRole("columnheader", { name: "Noise" }) }).first();
    assert.ok(await table.evaluate((rows) => rows.scrollWidth <= rows.clientWidth));
  });
});
