import { contextOf, currentScope } from "../loader/scope.ts";
import { isMapping } from "../data/value.ts";
import { renderInScope } from "../render/scoped.ts";
import { faultAt, readTop } from "../render/top.ts";
import type { TopReader, TopRule } from "../render/top.ts";

/** The rules of the top files that match the current minion. */
export async function matchingRules(saltenv: string | undefined): Promise<TopRule[]> {
  const scope = currentScope();
  const { files, id } = scope.runtime;
  const { opts, pillar, grains } = contextOf(scope);
  const reader: TopReader = {
    files,
    path: typeof opts.state_top === "string" ? opts.state_top.replace(/^salt:\/\//, "") : undefined,
    nodegroups: isMapping(opts.nodegroups) ? opts.nodegroups : {},
    render: (file, env) => renderInScope(file, { files, env, sls: "" }),
  };
  const known = await files.environments();
  // The top file of base may speak for any environment. Another's speaks for its own, where that of base does not.
  let rules = saltenv === undefined && known.includes("base") ? await readTop(reader, ["base"]) : [];
  const covered = new Set(saltenv === undefined ? ["base", ...rules.map((rule) => rule.env)] : []);
  for (const env of saltenv === undefined ? known : [saltenv]) {
    if (covered.has(env)) continue;
    rules = rules.concat((await readTop(reader, [env])).filter((rule) => rule.env === env));
  }
  const matching = rules.filter((rule) => rule.target.matches({ id, pillar, grains }));
  const stray = matching.find((rule) => !known.includes(rule.env));
  if (stray) throw faultAt(stray.file, stray.env, `the environment '${stray.env}' is not in file_roots`);
  return matching;
}
