import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { chromiumPath, gridwright, launch, program, scratchFolder, visit } from "./support.js";

const outside = scratchFolder();
const folder = join(outside, "work");
const hostile = "</script><img src=x onerror=alert(1)>";
const jobs = "id,submit,runtime\na,0,10\nb,0,20\n";
const write = (name, text) => writeFileSync(join(folder, name), text);
const read = (name) => readFileSync(join(folder, name), "utf8");

mkdirSync(join(folder, "logs"), { recursive: true });
write("jobs.csv", jobs);
write("mine.toml", '# My own words\ncores = 1\n[workload]\nfile = "jobs.csv"\n');
write("../private.csv", jobs);
write("../private.toml", "seed = 7\n");
write("../private.conf", "NodeName=n1 CPUs=4\n");
write("slurm.conf", "Include ../private.conf\nPartitionName=all Nodes=n1 Default=YES\n");
symlinkSync("../private.csv", join(folder, "link.csv"));
symlinkSync("../../private.csv", join(folder, "logs/link.csv"));
symlinkSync("../private.toml", join(folder, "link.toml"));
symlinkSync("../absent.toml", join(folder, "dangling.toml"));
symlinkSync("..", join(folder, "up"));

async function startModeller(...words) {
  const child = spawn(program, ["ui", ...words], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const [address] = await once(createInterface(child.stdout), "line");
  return { child, address };
}

let server;
before(async () => (server = await startModeller()));
after(() => server.child.kill());

async function ask(path, { body, headers, query = new URL(server.address).search } = {}) {
  const options = { method: body ? "POST" : "GET", headers: { "Content-Type": "application/json", ...headers } };
  const sent = request(new URL(path + query, server.address), options).end(body && JSON.stringify(body));
  const [response] = await once(sent, "response");
  return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
}

async function call(name, body = {}) {
  const { status, text } = await ask(`/api/${name}`, { body });
  assert.equal(status, 200, text);
  return JSON.parse(text);
}

const simulate = (file) => JSON.parse(gridwright(folder, "simulate --audit --format json", file));

describe("the modeller's server", () => {
  test("listens on loopback alone, with a new token of 128 bits", async () => {
    const other = await startModeller();
    other.child.kill();
    assert.match(server.address, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
    assert.notEqual(new URL(other.address).search, new URL(server.address).search);
    const port = Number(new URL(server.address).port).toString(16).toUpperCase().padStart(4, "0");
    const listeners = readFileSync("/proc/net/tcp", "utf8").matchAll(new RegExp(`(\\w+):${port} 0+:0000 0A`, "g"));
    assert.deepEqual(
      [...listeners].map(([, host]) => host),
      ["0100007F"],
    );
  });

  test("refuses a request without the token, or with a foreign Host or Origin", async () => {
    const { port, origin } = new URL(server.address);
    const save = { file: "refused.toml", scenario: {} };
    for (const [path, body] of [["/"], ["/modeller.js"], ["/report"], ["/nothing"], ["/api/save", save]]) {
      for (const flaw of [
        { query: "" },
        { query: "?token=" },
        { query: `?token=${"0".repeat(32)}` },
        { headers: { Host: `example.test:${port}` } },
        { headers: { Origin: "http://example.test" } },
        { headers: { Origin: "http://127.0.0.1:1" } },
        { headers: { Origin: "null" } },
      ]) {
        assert.equal((await ask(path, { body, ...flaw })).status, 403, `${path} ${JSON.stringify(flaw)}`);
      }
    }
    assert.ok(!existsSync(join(folder, "refused.toml")));
    assert.equal((await ask("/", { headers: { Origin: origin } })).status, 200);
  });

  test("opens and saves nothing outside its folder", async () => {
    const beside = readdirSync(outside);
    for (const file of ["../private.toml", join(outside, "private.toml"), "link.toml", "up/private.toml", "link.csv"]) {
      const { status, text } = await ask("/api/open", { body: { file } });
      assert.deepEqual([status, /outside the folder/.test(text)], [400, true], file);
      assert.throws(() => gridwright(folder, "ui", file), /outside the folder/);
    }
    for (const file of ["../new.toml", join(outside, "new.toml"), "up/new.toml", "link.toml", "dangling.toml"])
      assert.equal((await ask("/api/save", { body: { file, scenario: {} } })).status, 400, file);
    assert.deepEqual(readdirSync(outside), beside);
    assert.deepEqual(
      (await call("files")).filter((file) => file.includes("private")),
      [],
    );
  });

  test("reads nothing outside its folder that a scenario names", async () => {
    const workload = { file: ["jobs.csv"] };
    const logs = ["../private.csv", join(outside, "private.csv"), "link.csv", "up/private.csv", "logs", "..", "-"];
    for (const scenario of [
      ...logs.map((file) => ({ cores: "1", workload: { file: [file] } })),
      { workload, config_files: ["slurm.conf"] },
      { workload, platform: { file: "../private.csv" } },
      { workload, site: [{ nodes: [{}], speed_trace: "link.csv" }] },
    ]) {
      for (const name of ["check", "run"])
        assert.match(
          (await call(name, { scenario })).faults[0].message,
          /outside the folder/,
          JSON.stringify(scenario),
        );
    }
    const zoned = await call("check", { scenario: { cores: "1", workload, tz: "../zoneinfo/UTC" } });
    assert.match(zoned.faults[0].message, /unknown time zone/);
    assert.equal((await call("run", { scenario: { cores: "1", workload } })).summary.makespan, 30);
  });

  test("replaces only a file that it saved, that nobody has edited, and that was opened", async () => {
    const refuses = async (file, seal) => {
      const text = read(file);
      assert.equal((await ask("/api/save", { body: { file, seal, scenario: {} } })).status, 400);
      assert.equal(read(file), text);
    };
    const { scenario, seal: none } = await call("open", { file: "mine.toml" });
    await refuses("mine.toml", none);
    await refuses("mine.toml", "# My own words");
    await refuses("jobs.csv");
    const file = "logs/copy.toml";
    const first = await call("save", { file, scenario });
    await refuses(file);
    const second = await call("save", { file, scenario: { ...scenario, cores: "2" }, seal: first.seal });
    assert.match(read(file), /"\.\.\/jobs\.csv"/);
    assert.equal(simulate(file).makespan, 20);
    await refuses(file, first.seal);
    appendFileSync(join(folder, file), "# A note\n");
    await refuses(file, second.seal);
    await refuses(file, (await call("open", { file })).seal);
  });

  test("saves each example without loss, with the data that it needs", async () => {
    const { examples } = await call("start");
    assert.ok(examples.length > 10);
    for (const [at, { name }] of examples.entries()) {
      const { scenario } = await call("example", { name });
      const file = `logs/example-${at}.toml`;
      await call("save", { file, scenario });
      assert.deepEqual((await call("open", { file })).scenario, scenario, name);
      assert.deepEqual((await call("check", { scenario })).faults, [], name);
      if (!/simgrid|slurm|tutorial|^nodes/.test(name)) continue;
      const figures = (summary) => Object.entries(summary).filter(([, value]) => typeof value === "number");
      assert.deepEqual(figures(simulate(file)), figures(simulate(join(outside, "examples", name))), name);
    }
    write("gridwright-examples/grid/three-jobs.csv", jobs);
    assert.deepEqual((await call("example", { name: "grid/three-jobs.toml" })).copied, []);
    assert.equal(read("gridwright-examples/grid/three-jobs.csv"), jobs);
  });

  test("runs single jobs without any others", async () => {
    const job = ["1h", "2h"].map((runtime) => ({ submit: "0", runtime }));
    const scenario = { cores: "1", workload: { job } };
    await call("save", { file: "single.toml", scenario });
    assert.deepEqual(
      [(await call("run", { scenario })).summary.makespan, simulate("single.toml").makespan],
      [10800, 10800],
    );
  });

  test(
    "follows and cancels a model that is made of many short simulations",
    { timeout: 60_000 },
    async ({ signal }) => {
      const { scenario } = await call("example", { name: "volumes.toml" });
      scenario.volumes.runs = "100000";
      const run = call("run", { scenario });
      while (!((await call("progress"))?.simulation > 2)) await setTimeout(20, null, { signal });
      assert.equal((await ask("/api/run", { body: { scenario } })).status, 400);
      await call("cancel");
      assert.deepEqual(await run, { isCancelled: true });
    },
  );

  test("names the field of each fault", async () => {
    const workload = { generator: [{ jobs: "1", interval: "1", runtime: "1" }] };
    for (const [scenario, ...fields] of [
      [{ seed: "x", site: [{ name: "a", price: "-1" }, { name: "a" }] }, "seed", "site/0/price", "site/1/name"],
      [{ workload: { generator: [{ name: "a.b", interval: "1", runtime: "1" }] } }, "workload/generator/0/jobs"],
      [{ workload, tz: "Mars" }, "tz"],
      [{ workload, site: [{ nodes: [{}] }, { nodes: [{}] }] }, "broker"],
      [{ workload: { file: ["absent.csv"] } }, "workload/file"],
      [
        { workload, platform: { host: [{ name: "a" }], link: [{ from: "a", to: "b", bandwidth: "1" }] } },
        "platform/link/0/to",
      ],
    ]) {
      assert.deepEqual(
        (await call("check", { scenario })).faults.map(({ field }) => field),
        fields,
      );
    }
  });
});

describe("the modeller's page", { skip: !chromiumPath && "there is no Chromium" }, () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
  const field = (page, name) => page.locator(`[name="${name}"]`);
  const fill = async (page, table, values) => {
    for (const [name, value] of Object.entries(values)) await field(page, `${table}/${name}`).fill(value);
  };

  async function startFrom(choice) {
    const opened = await visit(browser, server.address, { viewport: { width: 1400, height: 900 } });
    await opened.page.getByRole("dialog").getByText(choice, { exact: true }).click();
    await opened.page.getByRole("dialog").waitFor({ state: "detached" });
    return opened;
  }

  async function assertReportShows(page, summary) {
    const figures = page.frameLocator("iframe").locator("data[data-key]");
    await figures.first().waitFor();
    const shown = await figures.evaluateAll((all) => all.map((it) => [it.dataset.key, Number(it.value)]));
    assert.ok(shown.length >= 3);
    for (const [key, value] of shown) assert.equal(value, summary[key], key);
  }

  test("builds, runs, saves and compares a grid, and the command line agrees", async () => {
    const { page, faults, requests } = await startFrom("Nothing");
    await press(page, "Add site");
    await fill(page, "site/0", { name: "near", price: "1" });
    await press(page, "Copy site 1");
    await fill(page, "site/1", { name: "far", price: "3", "nodes/0/speed": "4" });
    await press(page, "Jobs");
    await press(page, "Add generator");
    await fill(page, "workload/generator/0", { jobs: "40", user: "ann" });
    await press(page, "Add job");
    await fill(page, "workload/job/0", { name: hostile, user: hostile });
    await press(page, "Users");
    await page.getByLabel("Use brokers").check();
    await press(page, "Add user");
    await fill(page, "broker/user/0", { name: "ann", deadline: "1d" });
    await press(page, "Network");
    await press(page, "Add link");
    await fill(page, "platform/link/0", { from: "near", to: "far" });
    await press(page, "Policy");
    await field(page, "scheduler/policy").selectOption("fcfs");
    for (const text of ["41 jobs", "ann", "1Gbps", "fcfs", "4 machines, 32 cores"])
      await page.locator(".picture").getByText(text, { exact: true }).first().waitFor();

    await press(page, "Save");
    await page.getByLabel("File name").fill("mine.toml");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("this file exists").waitFor();
    assert.match(faults.shift(), /status of 400/);
    await page.getByLabel("File name").fill("built");
    await page.keyboard.press("Enter");
    assert.equal(await page.locator(".command code").textContent(), "gridwright simulate built.toml");
    await press(page, "Run");
    const summary = simulate("built.toml");
    assert.equal(summary.completed, 41);
    await assertReportShows(page, summary);

    await press(page, "Model");
    await press(page, "Machines");
    await field(page, "site/0/price").fill("5");
    await press(page, "Run");
    await page.getByRole("checkbox", { name: "site.near.price = 5", checked: true }).waitFor();
    await page.frameLocator("iframe").getByRole("cell", { name: "site.near.price" }).waitFor();
    for (const frame of page.frames()) assert.equal(await frame.locator("img").count(), 0);
    assert.deepEqual(faults, []);
    assert.deepEqual(
      requests.filter((url) => !url.startsWith(new URL(server.address).origin)),
      [],
    );
  });

  test("shows a fault beside its field, finds a folded setting, and undoes", async () => {
    const { page, faults } = await startFrom("A grid");
    await field(page, "site/1/name").fill(hostile);
    await field(page, "site/1/price").fill(hostile);
    await page.locator('[name="site/1/price"][aria-invalid="true"] + .remark').getByText("is not a number").waitFor();
    await press(page, "Jobs");
    await press(page, "Run");
    await page.locator('[name="site/1/price"]:focus').waitFor();
    await press(page, "Undo");
    assert.equal(await field(page, "site/1/price").inputValue(), "0.004");
    await page.getByRole("searchbox").fill("campus checkpoint cost");
    await field(page, "site/0/failure/checkpoint_cost").waitFor();
    assert.equal(await page.locator(".form input").count(), 1);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(faults, []);
  });

  test("has a control for every declared setting", async () => {
    const { page } = await startFrom("Nothing");
    const reached = new Set();
    for (const tab of await page.locator("nav button").all()) {
      await tab.click();
      const names = await page.evaluate(() => {
        // Laying out each step would take most of the time.
        document.querySelector(".form").hidden = true;
        const pressed = new Set();
        const next = () =>
          [...document.querySelectorAll('.form :is(.add, [aria-expanded="false"], .switch input:not(:checked))')].find(
            ({ id }) => !pressed.has(id) && !/\/[1-9]/.test(id),
          );
        for (let control; (control = next()); control.click()) pressed.add(control.id);
        return [...document.querySelectorAll(".form [name]")].map(({ name }) => name.replace(/\/\d+/g, ""));
      });
      for (const name of names) reached.add(name);
    }
    const keys = ({ name, kind, members }) => {
      if (kind === "open") return [`${name}/key`];
      return members.length > 0 ? members.flatMap(keys).map((key) => `${name}/${key}`) : [name];
    };
    const declared = (await call("start")).declaration.members.flatMap(keys);
    assert.ok(declared.length > 300);
    assert.deepEqual(
      declared.filter((key) => !reached.has(key)),
      [],
    );
  });

  test("works by keyboard alone, from a file named on the command line", async (context) => {
    const { child, address } = await startModeller("mine.toml");
    context.after(() => child.kill());
    const { page, faults } = await visit(browser, address);
    const tabTo = async (target) => {
      for (let presses = 0; !(await target.evaluate((it) => it === document.activeElement)); ++presses) {
        assert.ok(presses < 30);
        await page.keyboard.press("Tab");
      }
    };
    await page.locator(".picture").getByText("jobs.csv").waitFor();
    await tabTo(field(page, "cores"));
    await page.keyboard.type("2");
    await page.keyboard.press("Control+s");
    await page.keyboard.press("Enter");
    await page.getByText("Saved.").waitFor();
    await page.keyboard.press("Control+Enter");
    const summary = simulate("mine-2.toml");
    assert.equal(summary.makespan, 20);
    await assertReportShows(page, summary);
    assert.deepEqual(faults, []);
  });

  test("compares runs of volumes in one report", async () => {
    const { page, faults } = await startFrom("Volumes");
    await press(page, "Run");
    await page.locator("iframe").waitFor();
    await press(page, "Model");
    await field(page, "volumes/pool/0/count").fill("5");
    await press(page, "Run");
    await page.frameLocator("iframe").getByText("2 runs side by side").first().waitFor();
    assert.equal(await page.locator("iframe").count(), 1);
    assert.deepEqual(faults, []);
  });

  test("opens a scenario with invalid values, and marks them", async (context) => {
    write("faulty.toml", 'cores = -4\nworkload.file = "jobs.csv"\nscheduler.policy = "esay"\n');
    const { child, address } = await startModeller("faulty.toml");
    context.after(() => child.kill());
    const { page, faults } = await visit(browser, address);
    await page.getByText("'-4' is not a whole number").first().waitFor();
    await page.getByRole("button", { name: /^Policy/ }).click();
    assert.equal(await field(page, "scheduler/policy").inputValue(), "esay");
    await page.locator('[id="remark/scheduler/policy"]').getByText("did you mean 'easy'?").waitFor();
    assert.deepEqual(faults, []);
  });

  test("shows a long run's progress, and cancels it", async () => {
    const { page } = await startFrom("A cluster");
    await press(page, "Jobs");
    await fill(page, "workload/generator/0", { jobs: "100000", interval: "1m" });
    await press(page, "Policy");
    await field(page, "scheduler/policy").selectOption("conservative");
    await press(page, "Run");
    for (let seen = 0, rises = 0; rises < 2; ++rises) {
      const risen = (least) =>
        document.querySelector("progress").value > least && document.querySelector("progress").value;
      seen = await (await page.waitForFunction(risen, seen)).jsonValue();
    }
    await press(page, "Cancel the run");
    await page.getByText("The run was cancelled.").waitFor();
    assert.equal(await call("progress"), null);
  });
});
