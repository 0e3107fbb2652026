// What the `backup` runners return. Times are ISO 8601, and all config is masked.

/** How a version's author is known. The guide to backups says what each means. */
export type AuthorSource = "job" | "plan" | "timer" | "syslog" | "header" | "several" | "first" | "unknown";

export type VersionAuthor = {
  user: string | null;
  source: AuthorSource;
  /** Whether, by all that is known, it holds nobody else's change. */
  sole: boolean;
  users: string[];
  jid: string | null;
  plan: string | null;
  message: string;
  ticket: string;
  comment: string;
};

/** Of `backup.list`. An earlier release recorded no author and no counts. */
export type StoredVersion = Partial<VersionAuthor> & {
  version: number;
  /** When it was first and last read. */
  time: string;
  checked: string;
  lines: number;
  added?: number;
  removed?: number;
  partial?: true;
  error?: string;
};

export type DeviceVersion = { minion: string; version: number };

/** The same lines, added and removed in the same sections. The counts are one device's, and null if they are not known. */
export type LoggedDiff = {
  added: number | null;
  removed: number | null;
  devices: number;
  /** Of the first devices, if there are many. */
  versions: DeviceVersion[];
  error?: string;
};

export type LoggedChange = VersionAuthor & {
  /** Of its last version, and its first. */
  time: string;
  began: string;
  devices: number;
  /** Over all its devices. Null if any device's is not known. */
  added: number | null;
  removed: number | null;
  /** The commonest first. They may not cover all its devices, if many differ. */
  diffs: LoggedDiff[];
};

/** Of `backup.log`. */
export type HistoryLog = {
  changes: LoggedChange[];
  /** How many there are without `limit`. */
  total: number;
  /** All who changed something in the span, whatever `user` is. */
  users: string[];
  notes: string[];
};

/** In the place of the lines `removed` stand `added` lines, from the index `at` of the new text. */
export type ComparedLines = { at: number; added: number; removed: string[] };

/** Of `backup.compare`. */
export type ConfigComparison = {
  old: DeviceVersion;
  new: DeviceVersion;
  /** The new text. */
  lines: string[];
  edits: ComparedLines[];
  /** False if lines that differ only in a secret count as the same. */
  exact: boolean;
};

export type LineOrigin = Pick<VersionAuthor, "user" | "source" | "sole"> & { version: number; time: string };

/** Of `backup.blame group=True`. `line` is the number of the first. */
export type BlamedLines = LineOrigin & { line: number; lines: string[] };

export type FoundLine = {
  line: number;
  section: string;
  text: string;
  /** Where each match starts and ends in `text`, in UTF-16 units. */
  marks?: [number, number][];
};

/** Of `backup.search`. */
export type SearchRow = DeviceVersion & (FoundLine | { error: string });
