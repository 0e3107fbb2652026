// What is known of one version of a config.
import type { AuthorSource } from "../../../client/results/history.ts";

/** It is masked. */
export interface Author {
  source: AuthorSource;
  user?: string;
  /** All who are known to have had a part, if that is not just `user`. */
  users?: string[];
  /** Whether, by all that is known, it holds nobody else's change. */
  sole: boolean;
  jid?: string;
  plan?: string;
  message?: string;
  ticket?: string;
  comment?: string;
}

/** What can be read without the master's key. */
export interface VersionOutline {
  /** From 1. A number is never used twice. */
  version: number;
  /** When it was first and last read from the device, in milliseconds since 1970. */
  time: number;
  checked: number;
  lines: number;
}

export interface VersionDetails {
  /** Of what counts as a change, and of all that is stored. */
  fingerprint: string;
  digest: string;
  /** Earlier releases recorded none of the rest. */
  partial?: boolean;
  author?: Author;
  /** No net.backup that somebody ran or scheduled has read it. */
  isAutomatic?: boolean;
  /** The id of Brine's change that made it. */
  change?: string;
  /** What the config's heading said of the last change, at the last reading. */
  heading?: string;
  /** The name of the masking rules that were in effect when its text was stored. */
  rules?: string;
  /** A short diff from the version before, as those rules masked it. It spares reading both texts. */
  diff?: string;
  /** The section of each line that `diff` adds or removes. */
  sections?: string[];
  /** Of the diff, however long that is. */
  summary?: DiffSummary;
}

export interface DiffSummary {
  added: number;
  removed: number;
  /** Of the masked lines that are added and removed, with their sections. Equal for one change on two devices. */
  digest: string;
}

export interface BackupVersion extends VersionOutline, Partial<VersionDetails> {
  /** Why its details cannot be read. */
  fault?: string;
}

export function authorOf({ author, fault }: BackupVersion): Author {
  const comment = fault ?? "It was stored before Brine recorded authors.";
  return author ?? { source: "unknown", sole: false, comment };
}
