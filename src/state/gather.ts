// Renders SLS files and all that they include, into one set of declarations.
import { CommandError, messageOf } from "../data/errors.ts";
import { compileGlob } from "../data/glob.ts";
import { entries, isMapping, kindOf } from "../data/value.ts";
import type { Value } from "../data/value.ts";
import { currentScope } from "../loader/scope.ts";
import type { TemplateFile } from "../render/jinja/index.ts";
import { renderInScope } from "../render/scoped.ts";
import { absoluteSls, expandSls, readSls } from "../render/sls.ts";
import { faultAt } from "../render/top.ts";
import { readDeclarations, setArgument } from "./declarations.ts";
import { faultIn, Faults, listOf, placeOf, wordOf } from "./model.ts";
import type { Declaration, Origin } from "./model.ts";

export interface Wanted {
  env: string;
  /** An SLS name or a glob. */
  pattern: string;
  /** The file that asks for it. */
  from?: TemplateFile;
  ignoreMissing?: boolean;
}

export interface Gathered {
  declarations: Declaration[];
  excluded: Declaration[];
}

const FIRST_AUTO_ORDER = 10_000;
const MAX_FILES = 10_000;

export async function gather(
  wanted: Wanted[],
  options: { exclude?: Value; autoOrder: boolean },
): Promise<Gathered> {
  const gathering = new Gathering(options.autoOrder);
  const { exclude } = options;
  gathering.exclude(
    typeof exclude === "string" ? exclude.split(",").map((name) => name.trim()) : listOf(exclude),
  );
  for (const each of wanted) await gathering.want(each);
  return gathering.finish();
}

class Gathering {
  private readonly files = currentScope().runtime.files;
  private readonly faults = new Faults();
  private readonly seen = new Set<string>();
  private readonly byId = new Map<string, Declaration[]>();
  private readonly extensions: Declaration[] = [];
  private readonly excludedIds = new Set<string>();
  private readonly excludedSls: ((sls: string) => boolean)[] = [];
  private nextOrder = FIRST_AUTO_ORDER;

  constructor(private readonly autoOrder: boolean) {}

  async want({ env, pattern, from, ignoreMissing }: Wanted): Promise<void> {
    const absolute = from ? absoluteSls(pattern, from) : pattern;
    for (const name of await expandSls(this.files, env, absolute)) {
      const sls = name.replaceAll("/", ".");
      if (this.seen.has(`${env}:${sls}`)) continue;
      if (this.seen.size >= MAX_FILES)
        throw new CommandError(`a run may have ${MAX_FILES} SLS files at most`);
      const file = await readSls(this.files, env, sls);
      const missing = `No matching sls found for '${name}' in env '${env}'`;
      if (file) {
        this.seen.add(`${env}:${sls}`);
        await this.read({ sls, env, file }).catch((error: unknown) => this.faults.add(error));
      } else if (!ignoreMissing) this.faults.add(from ? faultAt(from, pattern, missing) : missing);
    }
  }

  exclude(items: Value[], file?: TemplateFile): void {
    for (const item of items) {
      const [pair, extra] = isMapping(item) ? entries(item) : [["sls", item] as const];
      const name = wordOf(pair?.[1]);
      if (name === undefined || extra || (pair?.[0] !== "sls" && pair?.[0] !== "id")) {
        const reason = "each item of 'exclude' must be 'sls: NAME' or 'id: ID'";
        throw file ? faultAt(file, "exclude", reason) : new CommandError(reason);
      }
      if (pair[0] === "id") this.excludedIds.add(name);
      else this.excludedSls.push(compileGlob(file ? absoluteSls(name, file) : name));
    }
  }

  finish(): Gathered {
    // After a file has failed, an extension of its IDs would only add noise.
    this.faults.check();
    const isExcluded = ({ sls }: Origin): boolean => this.excludedSls.some((matches) => matches(sls ?? ""));
    for (const extension of this.extensions)
      if (!isExcluded(extension)) this.faults.note(() => this.extend(extension));
    this.faults.check();
    const gathered: Gathered = { declarations: [], excluded: [] };
    for (const each of [...this.byId.values()].flat())
      gathered[this.excludedIds.has(each.id) || isExcluded(each) ? "excluded" : "declarations"].push(each);
    return gathered;
  }

  private async read(origin: Required<Origin> & { sls: string }): Promise<void> {
    const { sls, env, file } = origin;
    const data = await renderInScope(file, { files: this.files, env, sls }).catch((error: unknown) => {
      throw new CommandError(`Rendering SLS '${env}:${sls}' failed: ${messageOf(error)}`);
    });
    if (data === null) return;
    if (!isMapping(data))
      throw faultAt(file, "", `an SLS file maps IDs to states, but this is ${kindOf(data)}`);
    const list = (key: string): Value[] => {
      const items = data[key] ?? [];
      if (!Array.isArray(items)) throw faultAt(file, key, `'${key}' must be a list`);
      return items;
    };
    for (const item of list("include")) {
      const [pair, extra] = isMapping(item) ? entries(item) : [[env, item] as const];
      const pattern = wordOf(pair?.[1]);
      if (pattern === undefined || extra)
        throw faultAt(file, "include", "each item of 'include' must be an SLS name, or 'ENVIRONMENT: NAME'");
      await this.want({ env: String(pair?.[0]), pattern, from: file });
    }
    this.exclude(list("exclude"), file);
    const extend = data.extend ?? {};
    if (!isMapping(extend)) throw faultAt(file, "extend", "'extend' must map IDs to states");
    for (const [id, body] of entries(extend))
      this.faults.note(() => this.extensions.push(...readDeclarations(id, body, origin, true)));
    for (const [id, body] of entries(data)) {
      if (id === "include" || id === "exclude" || id === "extend") continue;
      this.faults.note(() => this.declare(readDeclarations(id, body, origin)));
    }
  }

  private declare(declarations: Declaration[]): void {
    const first = declarations[0] as Declaration;
    const [rival] = this.byId.get(first.id) ?? [];
    if (rival) {
      throw new CommandError(
        `Detected conflicting IDs: '${first.id}' is declared in ${placeOf(rival)}, and again in ${placeOf(first)}. An ID must be unique across all SLS files.`,
      );
    }
    this.byId.set(first.id, declarations);
    for (const { args } of declarations)
      if (this.autoOrder && !args.has("order")) args.set("order", this.nextOrder++);
  }

  private extend(extension: Declaration): void {
    const { id, module, fun, args } = extension;
    const siblings = this.byId.get(id);
    const target = siblings?.find((each) => each.module === module) ?? this.named(extension);
    if (target) {
      target.fun = fun || target.fun;
      if (args.has("name")) target.args.delete("names");
      for (const [name, value] of args) setArgument(target.args, name, value);
    } else if (siblings?.[0] && fun) siblings.push({ ...siblings[0], module, fun, args });
    else {
      throw faultIn(
        extension,
        `there is no '${module}' state with that ID or name to extend. Check the ID, and include the SLS that declares it`,
      );
    }
  }

  private named({ id, module }: Declaration): Declaration | undefined {
    const all = [...this.byId.values()].flat();
    const [found, other] = all.filter(
      (each) => each.module === module && wordOf(each.args.get("name")) === id,
    );
    return other ? undefined : found;
  }
}
