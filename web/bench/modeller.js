// node modeller.js SCENARIO: prints the seconds that the modeller takes to load a grid, to check an edit of its first
// site, and to run it until the report is drawn.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename, dirname } from "node:path";
import { createInterface } from "node:readline";

import { chartsAreDrawn, launch, program } from "../tests/support.js";

async function seconds(action) {
  const began = performance.now();
  await action();
  return (performance.now() - began) / 1000;
}

const scenario = process.argv[2];
const server = spawn(program, ["ui", basename(scenario)], {
  cwd: dirname(scenario),
  stdio: ["ignore", "pipe", "ignore"],
});
process.on("exit", () => server.kill());
const [address] = await once(createInterface(server.stdout), "line");
const browser = await launch();
const page = await browser.newPage();
const price = page.locator('[name="site/0/price"]');
const isChecked = () => page.waitForFunction(() => document.querySelector('.verdict[aria-busy="false"] .ready'));

const load = await seconds(async () => {
  await page.goto(address);
  await price.waitFor();
  await isChecked();
});
const edit = await seconds(async () => {
  await price.fill("5");
  await isChecked();
});
const run = await seconds(async () => {
  await page.keyboard.press("Control+Enter");
  const report = await (await page.waitForSelector("iframe")).contentFrame();
  await report.waitForSelector(".chart");
  await chartsAreDrawn(report);
});
await browser.close();
server.kill();
console.log(load, edit, run);
