import { globMatch } from "../../data/glob.ts";
import { dumpJson } from "../../data/json.ts";
import { fn } from "../../loader/signature.ts";
import type { Runner } from "./runner.ts";

export const state: Runner = (run) => ({
  event: fn(
    {
      doc: "Prints the master's events as they happen, a tag and JSON a line, until `count` of them have matched.",
      params: {
        tagmatch: { type: "text", default: "*" },
        count: { type: "integer", default: -1 },
        quiet: { type: "boolean", default: false },
        pretty: { type: "boolean", default: false },
      },
      outputter: "quiet",
    },
    ({ tagmatch, count, quiet, pretty }) =>
      new Promise<undefined>((resolve) => {
        let left = count;
        const stop = (): void => resolve(void unsubscribe());
        const unsubscribe = run.master.bus.subscribe(({ tag, data }) => {
          if (!globMatch(tagmatch, tag)) return;
          if (!quiet) run.emit(`${tag}\t${dumpJson(data, pretty ? { indent: 4, sortKeys: true } : {})}\n`);
          if (--left === 0) stop();
        });
        run.gone.addEventListener("abort", stop, { once: true });
        if (count === 0) stop();
      }),
  ),
});
