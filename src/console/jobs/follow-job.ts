// A job, followed until no device is waited for. The stream makes it prompt, and the polling makes it whole.
import { useRef, useState } from "preact/hooks";
import type { JobProgress } from "../../client/results/jobs.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { JobOutcomes } from "./outcomes.ts";
import type { DeviceReturn } from "./outcomes.ts";
import { useOwnStream } from "./own-stream.ts";

const WAITING_SECONDS = 3;
/** A proxy that was cut off delivers its return when it is back. */
const LATE_SECONDS = 20;
/** Well within the largest request. */
const MAX_IDS_LENGTH = 500_000;

export function useJob(jid: string): { query: Query<JobProgress>; outcomes: JobOutcomes } {
  const [outcomes] = useState(() => new JobOutcomes());
  const [, redraw] = useState<object>();
  const isDue = useRef(false);
  const silences = new Set(outcomes.silent.values());
  const query = useQuery(
    async (signal) => {
      const open = outcomes.idsThatAre("waiting", "no_return");
      const isFirst = outcomes.returns.size + outcomes.silent.size === 0;
      const ids = isFirst || open.join().length > MAX_IDS_LENGTH ? undefined : open;
      const progress = await api.jobProgress(jid, { ids, signal });
      outcomes.merge(progress);
      return progress;
    },
    [jid],
    {
      every: silences.has("waiting") ? WAITING_SECONDS : silences.has("no_return") ? LATE_SECONDS : undefined,
    },
  );
  useOwnStream(silences.has("waiting") ? `salt/job/${jid}/ret/*` : undefined, {
    // For what was stored before the stream began.
    opened: query.reload,
    heard({ data }) {
      const each = data as unknown as DeviceReturn;
      if (!outcomes.silent.has(each.id)) return;
      outcomes.add(each);
      if (isDue.current) return;
      isDue.current = true;
      // The more there is to draw, the less often.
      setTimeout(() => ((isDue.current = false), redraw({})), 100 + outcomes.returns.size / 10);
    },
  });
  return { query, outcomes };
}
