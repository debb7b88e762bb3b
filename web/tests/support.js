import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const program = process.env.GRIDWRIGHT ?? join(root, "build/release/bin/gridwright");

/** `CHROMIUM`, or the one on the path; undefined if there is none. */
export const chromiumPath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

export const launch = () => chromium.launch({ executablePath: chromiumPath });

/** A folder that has `examples`, and goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "gridwright-"));
  symlinkSync(join(root, "examples"), join(folder, "examples"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** What a command prints. `command` is split at blanks. */
export function gridwright(folder, command, ...more) {
  const done = spawnSync(program, [...command.split(" "), ...more], { cwd: folder, encoding: "utf8" });
  if (done.status !== 0) throw new Error(`gridwright ${command}: ${done.stderr}`);
  return done.stdout;
}

/** Opens a page, and collects its errors, its dialogs and its requests for anything else. */
export async function visit(browser, address, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  const requests = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url() !== address && requests.push(request.url()));
  await page.goto(address);
  return { page, faults, requests };
}

export async function chartsAreDrawn(page) {
  await page.waitForFunction(() =>
    [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("svg path")),
  );
}
