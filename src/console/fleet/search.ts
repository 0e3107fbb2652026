// The devices that a search finds, and the ports on which the mine has an address.
import { useMemo, useRef } from "preact/hooks";
import type { DeviceSummary } from "../../client/results/devices.ts";
import type { MatchedMinions } from "../../client/results/match.ts";
import { api } from "../data/api.ts";
import { masterNow } from "../data/clock.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { placesIn } from "./places.tsx";
import type { FoundRows, Places } from "./places.tsx";
import { readSearch } from "./search-text.ts";
import type { SearchReading } from "./search-text.ts";

/** The mine is large, so it is read once the typing pauses this long. */
const TYPING_MS = 300;

export interface Search {
  reading?: SearchReading;
  match: Query<MatchedMinions | undefined>;
  mine: Query<Places | undefined>;
  rows: readonly DeviceSummary[];
  /** The rows are not yet the answer to this text, so nothing may be done with them. */
  isWaiting: boolean;
}

export function useSearch(
  text: string,
  devices: readonly DeviceSummary[],
  columns: TableColumn<DeviceSummary>[],
): Search {
  const reading = useMemo(() => readSearch(text), [text]);
  const { target, address, words } = reading ?? {};
  const match = useQuery(
    async (signal) => target && api.match(target.tgt, { tgt_type: target.tgt_type, signal }),
    [target?.tgt, target?.tgt_type],
    {
      refreshOn: ({ tag }) => target !== undefined && /^salt\/(key|inventory\/|minion\/)/.test(tag),
      every: target && 30,
    },
  );
  const mine = useQuery(
    async (signal) => {
      if (!address) return undefined;
      await pause(TYPING_MS, signal);
      const { value, notice } = await api.runnerOutcome<FoundRows>("net.find", {
        kwarg: { addr: address },
        signal,
      });
      return { places: placesIn(value, masterNow()), notice };
    },
    [address],
  );
  const found = useMemo(() => {
    if (!reading) return devices;
    const withWords = words === undefined ? [] : rowsWith(devices, columns, words);
    if (!target && !address) return withWords;
    const ids = new Set(match.data?.matched);
    for (const { id } of withWords) ids.add(id);
    for (const { device } of mine.data?.places ?? []) ids.add(device);
    return devices.filter((each) => ids.has(each.id) || (address !== undefined && each.address === address));
  }, [reading, devices, columns, match.data, mine.data]);
  // The last rows stay until the master has answered, so that the table does not flicker at each key.
  const isMatching = target !== undefined && !match.data;
  const shown = useRef<Search["rows"]>([]);
  if (!isMatching) shown.current = found;
  const isWaiting = isMatching || (address !== undefined && mine.isLoading && found.length === 0);
  return { reading, match, mine, rows: shown.current, isWaiting };
}
