// node open.js FILE: prints the median seconds from opening a report until all its charts are drawn.
import { pathToFileURL } from "node:url";

import { chartsAreDrawn, launch } from "../tests/support.js";

const browser = await launch();
const times = [];
for (let run = 0; run < 5; ++run) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(process.argv[2]).href);
  await chartsAreDrawn(page);
  times.push(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now())))));
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[2] / 1000);
