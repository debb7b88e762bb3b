// What a newcomer sees first. Nothing here is needed for a setting to appear: one that is not named is folded away in
// its table, and a table that is not named is under "Other".
import type { Setting, Table } from "./api";
import { declaredKey, type Field } from "./draft";

export interface Section {
  title: string;
  lead: string;
  parts: Field[];
}

export const sections: Section[] = [
  {
    title: "Machines",
    lead: "Where jobs run: the sites of a grid, or one cluster. Without either, a log brings its own machine.",
    parts: ["site", "nodes", "cores"],
  },
  {
    title: "Jobs",
    lead: "What is to be run: generated jobs, the jobs of a log, single jobs, or any mixture.",
    parts: ["workload/generator", "workload", "workload/job"],
  },
  {
    title: "Users",
    lead: "With several sites, each user's broker chooses among them, within a deadline and a budget.",
    parts: ["broker", "broker/user"],
  },
  {
    title: "Network",
    lead: "What jobs' data travels over. Without links, it takes no time.",
    parts: ["platform/link", "platform/router", "network", "platform/host", "platform/cluster", "platform"],
  },
  {
    title: "Policy",
    lead: "Which waiting job starts next: a built-in policy, or a site's own Slurm, Maui or Moab configuration.",
    parts: ["scheduler", "config_files", "config"],
  },
  { title: "Other", lead: "The seed, further rules, and other kinds of model.", parts: [""] },
];

export const sectionOf = (field: Field): Section | undefined =>
  sections
    .flatMap((section) => section.parts.map((part) => ({ section, part })))
    .filter(({ part }) => part === "" || `${field}/`.startsWith(`${part}/`))
    .sort((a, b) => b.part.length - a.part.length)[0]?.section;

/** Beside the declared models, the tables that change what is simulated by being there. */
export const switchedTables = ["broker", "data", "workflow"];

export const hasOwnPart = (field: Field): boolean => sections.some(({ parts }) => parts.includes(field));

interface Look {
  title?: string;
  /** In place of the declaration's help, which speaks of files. */
  note?: string;
  /** What one entry is called. */
  noun?: string;
  /** The members that are not folded away. */
  common?: string;
  asCards?: boolean;
  /** A new entry, which is named by this `name` and a number. */
  fresh?: Table;
}

const looks: Record<string, Look> = {
  "": { title: "General", common: "seed tz start_date" },
  cores: { title: "Or just a number of cores" },
  config_files: { title: "A scheduler's own files" },
  config: {
    title: "Changes to those files",
    noun: "change",
    note: "In the scheduler's own words, such as PriorityWeightAge or USERCFG.alice.MAXJOB.",
  },
  site: {
    title: "Sites",
    note: "Each has its own machines, queue and price.",
    common: "name sharing price nodes",
    asCards: true,
    fresh: { name: "site", nodes: [{ count: "4", cores: "8" }] },
  },
  nodes: {
    title: "The machines of one cluster",
    note: "For a scenario without sites. A row is some equal machines.",
    noun: "machines",
    common: "name count cores speed memory",
    fresh: { count: "4", cores: "8" },
  },
  "site.nodes": { title: "Machines", note: "" },
  workload: { title: "Jobs from a log", note: "", common: "file load estimates" },
  "workload.generator": {
    title: "Generated jobs",
    noun: "generator",
    common: "name model jobs interval cores runtime user",
    asCards: true,
    fresh: { name: "jobs", jobs: "500", interval: "5m", cores: "powers_of_two(1, 8)", runtime: "exponential(30m)" },
  },
  "workload.job": {
    title: "Single jobs",
    note: "Typed in one by one.",
    common: "name submit runtime cores user",
    fresh: { name: "job", submit: "0", runtime: "1h" },
  },
  broker: { title: "Brokers", common: "strategy deadline budget" },
  "broker.user": {
    title: "Users with wishes of their own",
    note: "For the jobs of the user of this name. What is left out is as above.",
    common: "name strategy deadline budget",
    fresh: { name: "user" },
  },
  platform: { title: "A SimGrid platform", common: "file" },
  "platform.link": {
    title: "Links",
    note: "Each joins two sites, routers or hosts. Data takes the path of fewest links.",
    common: "name from to bandwidth latency",
    fresh: { name: "link", bandwidth: "1Gbps", latency: "1ms" },
  },
  "platform.router": { title: "Routers", fresh: { name: "router" } },
  "platform.host": { title: "Hosts", common: "name cores speed", fresh: { name: "host" } },
  "platform.cluster": {
    title: "Clusters of hosts",
    common: "name topology hosts cores speed bandwidth latency",
    asCards: true,
    fresh: { name: "cluster", hosts: "8", bandwidth: "10Gbps" },
  },
  network: { title: "Transfers", common: "home model" },
  "network.background": { title: "Background traffic", noun: "traffic", common: "from to interval bytes" },
  "platform.route": { title: "Routes" },
  data: { title: "Data grid", common: "broker optimiser access storage" },
  scheduler: { title: "Scheduler", common: "policy order backfill_order" },
  partition: { title: "Partitions", common: "name hosts max_time priority" },
  qos: { title: "QoS", noun: "QoS" },
  license: { title: "Licenses" },
  limit: { title: "Limits", common: "measure per soft max" },
  reservation: { title: "Reservations", common: "name hosts start duration" },
  outage: { title: "Outages", common: "hosts start duration drain" },
  failure: { title: "Failures" },
  control: { title: "Job control", noun: "action", common: "at job action site" },
};

const spellings: Record<string, string> = {
  qos: "QoS",
  gpus: "GPUs",
  gpu: "GPU",
  os: "OS",
  gb: "GiB",
  iops: "IOPS",
  tz: "time zone",
};

export function words(name: string): string {
  const text = name
    .split("_")
    .map((word) => spellings[word] ?? word)
    .join(" ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const repeatsTheTop = ({ help }: Setting): boolean => help.startsWith("As at the top");

export function lookOf(setting: Setting, field: Field): Required<Omit<Look, "common">> & { common: string[] } {
  const key = declaredKey(field);
  // A site has its own of what stands at the top.
  const look = { ...looks[key.replace(/^site\./, "")], ...looks[key] };
  const firstValues = setting.members.filter(({ members }) => members.length === 0).slice(0, 4);
  return {
    title: look.title ?? words(setting.name),
    note: look.note ?? (repeatsTheTop(setting) ? "" : setting.help),
    noun: look.noun ?? setting.name.replaceAll("_", " "),
    common: look.common?.split(" ") ?? firstValues.map(({ name }) => name),
    asCards: look.asCards ?? false,
    fresh: look.fresh ?? {},
  };
}

/** Where a setting that is left out comes from, if not from its default. */
export function inheritedFrom(field: Field): Field {
  return field.replace(/^site\/\d+\/(?=scheduler|failure|tz)/, "").replace(/^broker\/user\/\d+/, "broker");
}

const someJobs = { name: "jobs1", jobs: "1000", cores: "powers_of_two(1, 32)", runtime: "exponential(1h)" };

export const starters: { name: string; about: string; scenario: Table }[] = [
  {
    name: "A cluster",
    about: "Sixteen machines and a thousand jobs, to try scheduling policies on.",
    scenario: {
      nodes: [{ count: "16", cores: "8" }],
      workload: { generator: [{ ...someJobs, interval: "6m", overestimate: "uniform(1, 3)", users: "5" }] },
    },
  },
  {
    name: "A grid",
    about: "A cheap site and a dear one, and a broker with a deadline to keep.",
    scenario: {
      site: [
        { name: "campus", price: "0.001", nodes: [{ count: "4", cores: "4" }] },
        { name: "cloud", price: "0.004", nodes: [{ count: "8", cores: "8" }] },
      ],
      broker: { strategy: "cost", deadline: "8h" },
      workload: {
        generator: [{ name: "jobs1", jobs: "300", interval: "0", runtime: "uniform(30m, 90m)", user: "user1" }],
      },
    },
  },
  { name: "Nothing", about: "An empty scenario.", scenario: {} },
];
