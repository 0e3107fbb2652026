// A target, and the devices that it means, shown before anything runs.
import "./target.css";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { listSome } from "../../base/list-some.ts";
import { sortedNaturally } from "../../base/values/key-order.ts";
import type { MatchedMinions } from "../../client/results/match.ts";
import { ApiError } from "../../client/transport.ts";
import type { TargetType } from "../../client/types.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { userName } from "../data/session.ts";
import { DeviceList } from "./device-link.tsx";
import { Select, TextField } from "./form.tsx";
import { Status } from "./status.tsx";
import { counted } from "./words.ts";

/** A target is looked up once the typing pauses this long. */
const TYPING_MS = 150;

const TYPES: Record<TargetType, [label: string, example: string]> = {
  glob: ["Name", "edge*"],
  list: ["List of names", "r1, r2"],
  pcre: ["Name, by regex", String.raw`edge\d+`],
  grain: ["Grain", "site:ams*"],
  grain_pcre: ["Grain, by regex", "site:ams|fra"],
  pillar: ["Pillar", "site:ams*"],
  pillar_pcre: ["Pillar, by regex", "site:ams|fra"],
  pillar_exact: ["Pillar, exactly", "site:ams1"],
  ipcidr: ["Subnet", "192.0.2.0/24"],
  nodegroup: ["Node group", "core"],
  compound: ["Compound", "edge* and G@site:ams"],
};
const LABELS = Object.fromEntries(Object.entries(TYPES).map(([type, [label]]) => [type, label]));

export interface ChosenTarget {
  tgt: string;
  tgt_type: TargetType;
  fun?: string;
  /** The devices that are shown for this very text. Send these, as a list. It is empty while there is a `whyNot`. */
  ids: string[];
  /** Why nothing can be sent to it yet. */
  whyNot: string | false;
  /** For a job that is sent to `ids`, so that its record also has the target as it was written. */
  metadata: { tgt: string; tgt_type: string };
  query: Query<MatchedMinions | undefined>;
}

/** The target in the URL's `tgt` and `tgt_type`. `fun` is what will run there, which the user needs a rule for. */
export function useTarget(fun?: string): ChosenTarget {
  const [tgt, type] = [param("tgt").trim(), param("tgt_type", "glob")];
  // The master refuses a type that it does not have, by name.
  const tgt_type = type as TargetType;
  const query = useQuery(
    async (signal) => {
      if (!tgt) return undefined;
      await pause(TYPING_MS, signal);
      return api.match(tgt, { tgt_type, fun: fun || undefined, signal });
    },
    [tgt, tgt_type, fun],
    { refreshOn: ({ tag }) => /^salt\/(key|inventory\/|minion\/.*\/start$)/.test(tag), every: 30 },
  );
  const whyNot = tgt ? (problemOf(query, fun) ?? (!query.data && "Finding the devices…")) : "Give a target.";
  const ids = whyNot ? [] : (query.data?.matched ?? []);
  return { tgt, tgt_type, fun, ids, whyNot, metadata: { tgt, tgt_type }, query };
}

function problemOf({ data, error }: ChosenTarget["query"], fun?: string): string | undefined {
  if (error) return error.message.charAt(0).toUpperCase() + error.message.slice(1);
  if (!data) return undefined;
  const { matched, unknown, forbidden } = data;
  if (unknown.length > 0) return `You have no device named ${listSome(unknown)}. Correct the target.`;
  if (matched.length === 0) return "It matches none of your devices.";
  if (forbidden.length === 0) return undefined;
  return `${userName.value} may not run ${fun} on ${listSome(forbidden)}. Narrow the target, or ask for a rule.`;
}

export function TargetField({ target, label = "Target" }: { target: ChosenTarget; label?: string }): VNode {
  const { tgt, tgt_type, fun, query } = target;
  const { matched = [], undecided = [] } = query.data ?? {};
  const inOrder = useMemo(() => sortedNaturally(matched), [query.data]);
  const isTrouble = query.error instanceof ApiError && (query.error.status ?? 500) >= 500;
  return (
    <div class="target">
      <TextField
        label={label}
        isCode
        value={param("tgt")}
        placeholder={Object.hasOwn(TYPES, tgt_type) ? TYPES[tgt_type][1] : undefined}
        onInput={(text) => setParams({ tgt: text })}
        error={problemOf(query, fun)}
      />
      <Select
        label="Match by"
        value={tgt_type}
        options={LABELS}
        onChange={(type) => setParams({ tgt_type: type === "glob" ? undefined : type })}
      />
      <div class="target-devices" role="status">
        {!tgt && <span class="muted">The devices that it matches are shown here. For all, give *.</span>}
        {tgt && !query.data && !query.error && <span class="muted">Finding the devices…</span>}
        {matched.length > 0 && !query.error && (
          <p>
            <strong>{counted(matched.length, "device")}:</strong>{" "}
            <DeviceList key={`${tgt_type} ${tgt}`} ids={inOrder} />
          </p>
        )}
        {undecided.length > 0 && !query.error && (
          <p>
            <Status tone="warn">Left out</Status> until the grains or pillar that the target asks for are
            known: <DeviceList ids={undecided} />
          </p>
        )}
        {query.isStale && !query.error && (
          <Status tone="warn">Out of date: the master cannot be heard.</Status>
        )}
        {isTrouble && <span class="muted">It is tried again by itself.</span>}
      </div>
    </div>
  );
}
