// The candidate applier of a command line. What differs between devices is in config.yaml.
import { errorOf } from "../../../base/errors.ts";
import { getOrCreate } from "../../../base/maps.ts";
import type { Value } from "../../../base/values/value.ts";
import type { CliSession } from "../../cli/session.ts";
import type { Applier } from "../applier.ts";
import { bracesSyntax } from "../braces/index.ts";
import { treeSyntax } from "../offline.ts";
import { parsedOnce } from "../parsed-once.ts";
import type { ConfigNode } from "../tree/node.ts";
import { applierOver } from "./applier.ts";
import { CliDatastore } from "./cli/datastore.ts";
import { parseRules } from "./cli/rules.ts";
import type { CandidateRules } from "./cli/rules.ts";
import { withHashed } from "./cli/set-commands.ts";
import { typedSyntax } from "./cli/typed-syntax.ts";
import { textFormat } from "./format.ts";
import type { ConfigFormat } from "./format.ts";

export { parseRules };

/** A platform's rules are compiled once, and not for each of its devices. */
const compiled = new WeakMap<object, CandidateRules>();

export async function candidateApplier(session: CliSession, data: Value, file: string): Promise<Applier> {
  const rules = getOrCreate(compiled, data as object, () => parseRules(data, file));
  const format = await formatOf(rules, session.platform);
  const parse = parsedOnce<ConfigNode>((text, earlier) => format.syntax.parse(text, earlier));
  const store = new CliDatastore(session, rules, format.syntax);
  return applierOver(
    store,
    { ...format, parseAll: (texts) => texts.map(parse) },
    {
      isDryRun: () => session.isDryRun?.() === true,
      canEncode: (text) => !errorOf(() => session.checkLine(text)),
    },
  );
}

export async function formatOf({ load, commit }: CandidateRules, platform: string): Promise<ConfigFormat> {
  // A pasted config is loaded back as it was printed, so it keeps its braces.
  const syntax = "formats" in load ? bracesSyntax : ((await treeSyntax(platform)) ?? typedSyntax(load));
  const { writes, hashes } = commit;
  return { ...textFormat(syntax, writes), asStored: hashes && ((snapshot) => withHashed(snapshot, hashes)) };
}
