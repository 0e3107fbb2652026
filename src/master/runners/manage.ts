import { fn } from "../../loader/signature.ts";
import type { ParameterValues } from "../../loader/parameters.ts";
import { TARGET_TYPES } from "../../target/index.ts";
import type { Runner } from "./runner.ts";

const params = {
  tgt: { type: "text", default: "*" },
  tgt_type: { type: "text", default: "glob", choices: TARGET_TYPES },
  timeout: { type: "number", default: null, min: 0 },
} as const;

export const manage: Runner = ({ master, timeout: usualTimeout }) => {
  const status = async ({
    tgt,
    tgt_type,
    timeout,
  }: ParameterValues<typeof params>): Promise<Record<"up" | "down", string[]>> => {
    const { matched } = master.jobs.match({ tgt, tgt_type });
    const answers = await master.jobs.ask(matched, { fun: "test.ping" }, timeout ?? usualTimeout);
    const isUp = (id: string): boolean => answers.get(id)?.return === true;
    return { up: matched.filter(isUp), down: matched.filter((id) => !isUp(id)) };
  };
  return {
    status: fn(
      { doc: "Which minions are up and which are down. Up means that the device itself answered.", params },
      status,
    ),
    up: fn({ doc: "The minions whose device answers.", params }, async (args) => (await status(args)).up),
    down: fn(
      { doc: "The minions that are away, or whose device does not answer.", params },
      async (args) => (await status(args)).down,
    ),
  };
};
