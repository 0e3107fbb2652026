import { __opts__, CommandError, currentMinion, entries, fn, mapping, readMine } from "brine";
import type { Mapping } from "brine";

export const get = fn(
  {
    doc: "What the matching minions have in the mine under a name, by minion. With several names, by name and then by minion.",
    example: "brine r1 mine.get '*' net.lldp",
    params: {
      tgt: "any",
      fun: "any",
      tgt_type: { type: "text", default: "glob" },
      exclude_minion: { type: "boolean", default: false },
    },
  },
  async ({ tgt, fun, tgt_type, exclude_minion }) => {
    const names = Array.isArray(fun) ? fun.map(String) : String(fun).split(",");
    const found = await readMine({
      tgt: Array.isArray(tgt) ? tgt.map(String) : String(tgt),
      tgt_type,
      names,
    });
    const of = (name: string): Mapping =>
      mapping(entries(found[name] as Mapping).filter(([id]) => !exclude_minion || id !== __opts__.id));
    if (!Array.isArray(fun) && names.length === 1) return of(String(fun));
    return mapping(
      names.map((name) => [name, of(name)] as const).filter(([, data]) => Object.keys(data).length > 0),
    );
  },
);

async function publish(functions?: Mapping): Promise<true> {
  const failures = await currentMinion().mine.update(functions);
  if (failures.length > 0)
    throw new CommandError(`these keep what they had in the mine:\n${failures.join("\n")}`);
  return true;
}

export const update = fn(
  {
    doc: "Runs the mine_functions now, or those given, and sends their results. With clear=True, all else is removed.",
    example: "brine '*' mine.update",
    params: { clear: { type: "boolean", default: false }, mine_functions: "mapping?" },
  },
  async ({ clear, mine_functions }) => {
    if (clear) await currentMinion().mine.remove();
    return publish(mine_functions);
  },
);

export const send = fn(
  {
    doc: "Runs a function and puts its result in the mine. Keywords: mine_function, allow_tgt, allow_tgt_type, and the function's own.",
    example: "brine r1 mine.send role mine_function=pillar.get role",
    params: { name: "text", args: "*any", kwargs: "**" },
  },
  ({ name, args, kwargs }) => publish(mapping([[name, [...args, kwargs]]])),
);

const remove = fn(
  { doc: "Removes one of this minion's entries from the mine.", params: { fun: "text" } },
  async ({ fun }) => {
    await currentMinion().mine.remove([fun]);
    return true;
  },
);
export { remove as delete };

export const flush = fn({ doc: "Removes all of this minion's entries from the mine." }, async () => {
  await currentMinion().mine.remove();
  return true;
});
