import { mapping } from "../../data/value.ts";
import { fn } from "../../loader/signature.ts";
import type { Runner } from "./runner.ts";

const params = { tgt: "text", fun: "names", tgt_type: { type: "text", default: "glob" } } as const;

export const mine: Runner = ({ master }) => ({
  get: fn(
    { doc: "What the matching minions have in the mine under a name, whatever its allow_tgt.", params },
    async ({ tgt, fun, tgt_type }) => {
      const found = await master.mine.get({ tgt, tgt_type, names: fun });
      return fun.length === 1 ? found[fun[0] as string] : found;
    },
  ),

  age: fn(
    { doc: "How many seconds ago each matching minion sent that entry.", params: { ...params, fun: "text" } },
    async ({ fun, ...target }) => {
      const found = await master.mine.entries(target, fun);
      return mapping([...found].map(([id, { time }]) => [id, Math.round((Date.now() - time) / 1000)]));
    },
  ),
});
