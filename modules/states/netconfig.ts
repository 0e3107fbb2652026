import {
  __opts__,
  __salt__,
  ArgumentError,
  fn,
  kw,
  stateResult,
  unifiedDiff,
  withPillar,
} from "brine/internal";
import type { Declared, Loaded, StateResult } from "brine/internal";
import { PATTERN_PARAMS, SOURCES, TEMPLATE_PARAMS } from "../_config/params.ts";
import { withCommands } from "../_config/state.ts";

export const managed = fn(
  {
    doc: "The device's config has what a template renders. It takes the arguments of net.load_template.",
    params: { name: "text", ...TEMPLATE_PARAMS },
  },
  ({ name, template_vars, pillar, ...args }) =>
    // Around the result too, since that pillar may make it a dry run.
    withPillar(pillar, async () => {
      const outcome = await __salt__["net.load_template"]!<Loaded>(kw({ ...template_vars, ...args }));
      return withCommands(loadedState(name, outcome), outcome);
    }),
);

export const replace_pattern = fn(
  {
    doc: "What a pattern matches in the device's config is replaced. It takes the arguments of net.replace_pattern.",
    params: { name: "text", ...PATTERN_PARAMS },
    fromConfig: true,
  },
  async ({ name, ...args }) => {
    const outcome = await __salt__["net.replace_pattern"]!<Loaded>(kw(args));
    return withCommands(loadedState(name, outcome), outcome);
  },
);

/** A load's result as a state's. The diff is in `changes` in a dry run too. */
function loadedState(name: string, outcome: Loaded): StateResult {
  const { result, comment, diff, already_configured, commit_id, loaded_config } = outcome;
  const shown = loaded_config ? `\n\nLoaded config:\n\n${loaded_config}` : "";
  const changes = { ...(diff && { diff }), ...(commit_id && { commit_id }) };
  if (!result || already_configured || !diff) return { name, result, comment: comment + shown, changes };
  if (__opts__.test)
    return { name, result: null, comment: `${comment}\n\nConfiguration diff:\n\n${diff}${shown}`, changes };
  return { name, result, comment: `Configuration changed!\n${comment}`.trim() + shown, changes };
}

export const saved = fn(
  {
    doc: "A file on the proxy's machine holds the device's config.",
    params: {
      name: "text",
      source: { type: "text", default: "running", choices: SOURCES },
      mode: { type: "text", default: "600" },
      makedirs: { type: "boolean", default: false },
      show_changes: { type: "boolean", default: true },
    },
  },
  async ({ name, source, mode, makedirs, show_changes }): Promise<StateResult> => {
    if (!/^0?[0-7]{3}$/.test(mode)) throw new ArgumentError("'mode' must be three octal digits, as in 0640");
    const { saveToFile } = await import("../_config/file.ts");
    const { before, after, modeDiffered } = await saveToFile(source, name, {
      makedirs,
      mode: parseInt(mode, 8),
    });
    if (before === after && !modeDiffered)
      return { name, result: true, comment: `File ${name} is in the correct state`, changes: {} };
    const diff =
      before === undefined ? "New file" : (show_changes && (await unifiedDiff(before, after))) || "Replaced";
    const comment = `File ${name} ${__opts__.test ? "is set to be changed" : "updated"}`;
    const changes = {
      ...(before !== after && { diff }),
      ...(modeDiffered && { mode: mode.padStart(4, "0") }),
    };
    return { name, result: __opts__.test ? null : true, comment, changes };
  },
);

function followUp(verb: "confirm" | "cancel", done: string): Declared<StateResult> {
  return fn(
    { doc: `The commit whose id is the name is ${done}.`, params: { name: "text" } },
    async ({ name }) => {
      const { result, comment } = await __salt__[`net.${verb}_commit`]!<Loaded>(name);
      if (!result) return stateResult(name, false, comment);
      return stateResult(name, __opts__.test ? null : true, comment, { [name]: done });
    },
  );
}

export const commit_confirmed = followUp("confirm", "confirmed");
export const commit_cancelled = followUp("cancel", "cancelled");
