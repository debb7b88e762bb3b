/** The shapes here are those of src/gridwright/ui/. */
export interface Setting {
  name: string;
  kind: "flag" | "choice" | "path" | "distribution" | "text" | "table" | "entries" | "open";
  fallback: string;
  help: string;
  unit: string;
  expects: string;
  isList: boolean;
  choices: string[];
  members: Setting[];
}

export type Value = string | string[] | Table | Table[];
export interface Table {
  [name: string]: Value | undefined;
}

export interface Remark {
  field: string;
  message: string;
}

export interface Remarks {
  faults: Remark[];
  notices: Remark[];
}

export interface Vertex {
  name: string;
  kind: "host" | "link" | "junction";
  neighbours: number[];
}

export interface Check extends Remarks {
  toml: string;
  isWhole?: boolean;
  jobs?: number;
  sketch?: Vertex[];
}

export interface Progress {
  stage: "building" | "simulating" | "gathering";
  /** Of several that the model makes, from 1. */
  simulation?: number;
  seconds?: number;
  events?: number;
  arrived?: number;
  arrivals?: number;
}

export interface Result {
  id: string;
  label: string;
  scenario: Table;
  isOfJobs: boolean;
}

export interface Example {
  name: string;
  about: string;
}

interface Calls {
  start: () => { folder: string; file: string; declaration: Setting & { models: string[] }; examples: Example[] };
  files: () => string[];
  open: (asked: { file: string }) => { scenario: Table; file: string; seal: string; command: string };
  example: (asked: { name: string }) => { scenario: Table; copied: string[] };
  save: (asked: { file: string; scenario: Table; seal: string }) => { seal: string; command: string };
  check: (asked: { scenario: Table }) => Check;
  run: (asked: { scenario: Table; label: string }) => (Remarks & { id?: string }) | { isCancelled: true };
  progress: () => Progress | null;
  results: () => Result[];
  cancel: () => null;
}

export type Start = ReturnType<Calls["start"]>;

export function address(path: string, query: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

/** Throws an Error whose message is for the user. */
export async function call<Name extends keyof Calls>(
  name: Name,
  ...[asked]: Parameters<Calls[Name]>
): Promise<ReturnType<Calls[Name]>> {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(asked ?? {}),
  };
  const response = await fetch(address(`/api/${name}`), request).catch(() => {
    throw new Error("The modeller has stopped. The scenario can still be copied from “As a file”.");
  });
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return (await response.json()) as ReturnType<Calls[Name]>;
}
