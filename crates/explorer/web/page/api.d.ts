// The answers of the JSON interface. docs/explorer-api.md describes each field.

export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

export interface Status {
  title: string;
  run: string;
  step: number;
  entities: number;
  paused: boolean;
  read_only: boolean;
  notice: string | null;
  timeline: { first: number; last: number; bytes: number; max_bytes: number; recording: boolean } | null;
}

export type Part =
  | { kind: "unknown" | "unit" | "bool" | "text" | "entity" | "integer" | "float" }
  | { kind: "newtype" | "option" | "list" | "set"; item: number }
  | { kind: "map"; key: number; item: number }
  | { kind: "tuple"; items: number[] }
  | { kind: "struct" | "enum"; members: { name: string; part: number }[] };

export interface Type {
  name: string;
  type_name: string;
  reflected: boolean;
  saved: boolean;
  internal: boolean;
  shape: Part[];
  example: Json;
}

export interface Types {
  components: Type[];
  resources: Type[];
  links: Type[];
}

/** The name of each entity that an answer mentions, or `null` if it has none. Those that are gone are absent. */
export type Names = Record<string, string | null>;

export interface TreeRow {
  key: string;
  kind: "scene" | "entity" | "gone";
  name: string | null;
  depth: number;
  children: number;
  tags: string[];
}

export interface Tree {
  total: number;
  offset: number;
  rows: TreeRow[];
  revealed: { row: number; open: string[] } | null;
}

export interface Held {
  scene?: string;
  type: string;
  value?: Json;
  abridged?: boolean;
  text?: string;
}

export interface LinkList {
  type: string;
  targets: { entity: string; value?: Json; abridged?: boolean }[];
  more_targets: boolean;
  sources: string[];
  more_sources: boolean;
}

export interface Entity {
  entity: string;
  ancestors: string[];
  scene: string | null;
  components: Held[];
  links: LinkList[];
  names: Names;
}

export interface Resources {
  resources: Held[];
  names: Names;
}

export interface Results {
  total: number;
  offset: number;
  variables: string[];
  columns: string[];
  rows: { entities: (string | null)[]; values: Json[] }[];
  plan: { depth: number; step: string; rows: number }[];
  seconds: number;
  names: Names;
}

export interface Completions {
  span: [number, number];
  items: { text: string; kind: string }[];
}

export interface Points {
  total: number;
  entities: string[];
  x: number[];
  y: number[];
  color: (number | null)[];
  categories: string[] | null;
}

export interface System {
  name: string;
  stage: number;
  timed_runs: number;
  total_seconds: number;
  exclusive: boolean;
  reads_all: boolean;
  reads: string[];
  writes: string[];
  conditions: string[];
}

export interface Systems {
  phases: { name: string; systems: System[] }[];
}

export interface Conflicts {
  conflicts: { system: number; over: string | null }[];
}

export interface Table {
  components: string[];
  sparse: boolean;
  rows: number;
  chunks: number;
  capacity: number;
  bytes: number;
}

export interface Storage {
  tables: Table[];
  pooled_bytes: number;
}

export interface Change {
  entity: string | null;
  scene: string | null;
  type: string;
  path: string;
  before?: Json;
  after?: Json;
}

export interface Diff {
  total: number;
  offset: number;
  counts: Record<string, number>;
  changes: Change[];
  names: Names;
}

export interface Plot {
  first: number;
  values: Json[];
}

export interface Write {
  by: "system" | "commands" | "edit" | "app" | "outside";
  name: string | null;
  before?: Json;
  after?: Json;
}

export interface Writers {
  step: number | null;
  first: number;
  writes: Write[];
}

export interface Answers {
  status: Status;
  types: Types;
  tree: Tree;
  entity: Entity;
  resources: Resources;
  edit: { entity: string | null };
  query: Results;
  complete: Completions;
  map: Points;
  systems: Systems;
  conflicts: Conflicts;
  storage: Storage;
  pause: Status;
  resume: Status;
  step: Status;
  "timeline/start": Status;
  "timeline/stop": Status;
  "timeline/seek": Status;
  "timeline/diff": Diff;
  "timeline/plot": Plot;
  "timeline/writer": Writers;
}
