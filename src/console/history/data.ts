// What the views of the history ask the master. None of it reaches a device.
import type { StoredVersion } from "../../client/results/history.ts";
import type { BrineEvent } from "../../client/transport.ts";
import { links } from "../app/links.ts";
import { param } from "../app/location.ts";
import type { UrlParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";

/** What is typed is asked for once the typing pauses this long. */
export const TYPING_MS = 300;

export const isStored = ({ tag }: BrineEvent): boolean => /^salt\/backup\/.*\/stored$/.test(tag);

export const versionLink = (id: string, version: number, view = "compare", more?: UrlParams): string =>
  links.versions(id, { view, version, ...more });

export const backUpLink = (id?: string): string =>
  links.run({ fun: "net.backup", tgt: id ?? "*", tgt_type: id && "list" });

/** A plain name or glob is a compound target too. */
export function targetInUrl(): { tgt: string; tgt_type: string } {
  const tgt = param("tgt").trim();
  return tgt ? { tgt, tgt_type: param("tgt_type", "compound") } : { tgt: "*", tgt_type: "glob" };
}

/** For a `catch`: the master's refusal in these words is an answer, and no failure. */
export const when =
  <T>(words: RegExp, answer: T) =>
  (error: unknown): T => {
    if (error instanceof Error && words.test(error.message)) return answer;
    throw error;
  };

/** Oldest first. Empty if the device has no backup, or no id is given. */
export function useVersions(id: string, { isTyped = false } = {}): Query<StoredVersion[]> {
  return useQuery(
    async (signal) => {
      if (!id) return [];
      if (isTyped) await pause(TYPING_MS, signal);
      return api
        .runner<StoredVersion[]>("backup.list", { kwarg: { id }, signal })
        .catch(when(/there is no backup of/, []));
    },
    [id],
    { refreshOn: (event) => isStored(event) && event.data.id === id },
  );
}
