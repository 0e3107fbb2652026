import { homedir } from "node:os";
import { ConfigError } from "../../base/errors.ts";
import { getOrCreate } from "../../base/maps.ts";
import { read, SchemaError } from "../../base/schema/index.ts";
import type { Infer } from "../../base/schema/index.ts";
import { didYouMean } from "../../base/suggest.ts";
import { isMapping, kindOf } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import { parseSshAddress } from "../../transport/ssh/address.ts";
import {
  ALL_OPTIONS,
  FOR_CONSOLE_SERVER,
  FOR_HOPS,
  IGNORED,
  OF_CREDENTIALS,
  ON_ANYWAY,
  OPTIONS,
  REFUSED,
  spellingsOf,
} from "./options.ts";
import type { Option } from "./options.ts";

/** The options of a minion that a proxy block is read from. */
export interface ProxyOpts {
  readonly proxy: Readonly<Mapping>;
  readonly pki_dir: string;
}

export interface ProxySettings<Options> {
  options: Options;
  /** One for each option that has no effect. */
  warnings: string[];
}

const TOP_LEVEL_ONLY = ["proxytype", "optional_args", "credentials"];
const MAX_HOPS = 8;
const MAX_CREDENTIALS = 8;
const PARTS = OF_CREDENTIALS.map(spellingsOf);
const HONOURED = [...ALL_OPTIONS.flatMap(spellingsOf), ...TOP_LEVEL_ONLY];
const NO_OPTIONS: readonly string[] = [];
/** The names that a block may hold, for each list of foreign options. */
const knownBeside = new WeakMap<readonly string[], string[]>();

/** A pillar's proxy block, with `optional_args` folded in. Its errors name an option, never a value. */
export class ProxyBlock {
  readonly warnings: string[] = [];
  readonly #given = new Map<string, { path: string; value: Value }>();

  /** `foreign` are another proxy module's options, which are errors here. */
  constructor(proxy: Readonly<Mapping> = {}, foreign = NO_OPTIONS) {
    const known = getOrCreate(knownBeside, foreign, () => [
      ...ALL_OPTIONS.filter((option) => !foreign.includes(option)).flatMap(spellingsOf),
      ...Object.keys(IGNORED),
      ...Object.keys(REFUSED),
    ]);
    const nested = proxy.optional_args ?? {};
    if (!isMapping(nested))
      throw new ConfigError(`proxy:optional_args must be a mapping, not ${kindOf(nested)}`);
    this.#take(proxy, "proxy", [...known, ...TOP_LEVEL_ONLY]);
    // NAPALM's drivers pass over what they do not know. A typo for an option that counts is still an error.
    const rest = Object.entries(nested).filter(([name]) => {
      if (known.includes(name) || didYouMean(name, HONOURED)) return true;
      this.warnings.push(`proxy:optional_args:${name} is ignored: it is not an option`);
      return false;
    });
    this.#take(Object.fromEntries(rest), "proxy:optional_args", known);
    for (const [name, { path, value }] of this.#given) {
      if (Object.hasOwn(REFUSED, name) && value)
        throw new ConfigError(`${path} is not supported: ${REFUSED[name]}`);
      if (Object.hasOwn(IGNORED, name) && Boolean(value) !== ON_ANYWAY.has(name)) {
        this.warnings.push(`${path} is ignored: ${IGNORED[name]}`);
      }
    }
  }

  #take(source: Readonly<Mapping>, prefix: string, known: string[]): void {
    for (const [name, value] of Object.entries(source)) {
      const path = `${prefix}:${name}`;
      if (!known.includes(name)) throw new ConfigError(`${path} is not an option.${didYouMean(name, known)}`);
      if ((value ?? "") !== "") this.#given.set(name, { path, value });
    }
  }

  /** Whether any of them is given. */
  has(...options: Option[]): boolean {
    return this.#find(options.flatMap(spellingsOf)) !== undefined;
  }

  /** A block for each of `jump_hosts`. Nothing if that is not set, which is not the same as an empty list. */
  hops(): ProxyBlock[] | undefined {
    const hops = this.get("jump_hosts");
    if (hops && hops.length > MAX_HOPS)
      throw this.fault("jump_hosts", `must be a list of at most ${MAX_HOPS} hosts`);
    return hops?.map((hop, at) => {
      const path = `${this.#given.get("jump_hosts")?.path}:${at}`;
      const options = typeof hop === "string" ? parseSshAddress(hop) : hop;
      if (!isMapping(options))
        throw new ConfigError(`${path} must be user@host:port, or a mapping with host`);
      const block = new ProxyBlock();
      block.#take(options, path, FOR_HOPS.flatMap(spellingsOf));
      if (!block.has("host")) throw new ConfigError(`${path} needs a host`);
      return block;
    });
  }

  consoleServer(): ProxyBlock | undefined {
    const options = this.get("console_server");
    if (!options) return undefined;
    const block = new ProxyBlock();
    block.#take(options, this.#given.get("console_server")!.path, FOR_CONSOLE_SERVER.flatMap(spellingsOf));
    return block;
  }

  /** `spellings` overrides the usual order of precedence. */
  get<O extends Option>(option: O, spellings = spellingsOf(option)): Infer<(typeof OPTIONS)[O]> {
    const spec = OPTIONS[option];
    const { path = "", value } = this.#find(spellings) ?? {};
    // YAML reads an unquoted password of digits as a number, and a template may quote a port. Nothing else is converted.
    const isDigits = typeof value === "string" && /^\d+(\.\d+)?$/.test(value);
    const isConverted = spec === "text?" || (isDigits && "min" in Object(spec));
    try {
      return read(spec, value, isConverted ? "lenient" : "strict");
    } catch (error) {
      throw error instanceof SchemaError
        ? new ConfigError(`${[path, ...error.path].join(":")} ${error.problem}`)
        : error;
    }
  }

  /** With `~` as the home folder. */
  path(option: Extract<Option, `${string}_file` | "known_hosts" | "session_log">): string | undefined {
    return this.get(option)?.replace(/^~(?=\/)/, homedir);
  }

  required(option: "platform" | "host" | "username", spellings?: string[]): string {
    const text = this.get(option, spellings)?.trim();
    if (!text) throw new ConfigError(`the proxy block needs one of ${spellingsOf(option).join(", ")}`);
    return text;
  }

  fault(option: Option, problem: string): ConfigError {
    return new ConfigError(`${this.#find(spellingsOf(option))?.path ?? `proxy:${option}`} ${problem}`);
  }

  #find(spellings: readonly string[]): { path: string; value: Value } | undefined {
    return spellings.map((name) => this.#given.get(name)).find((found) => found !== undefined);
  }
}

/** The block as it is with each of `credentials` in turn. An entry takes what it leaves out from the block. */
export function blocksOf(proxy: Readonly<Mapping>): Readonly<Mapping>[] {
  const { credentials, ...shared } = proxy;
  if (credentials === undefined) return [proxy];
  if (!Array.isArray(credentials) || credentials.length === 0 || credentials.length > MAX_CREDENTIALS)
    throw new ConfigError(`proxy:credentials must be a list of 1 to ${MAX_CREDENTIALS} mappings`);
  const stray = spellingsOf("password").find((name) => shared[name]);
  if (stray)
    throw new ConfigError(`proxy:${stray} cannot stand beside proxy:credentials; move it into the list`);
  return credentials.map((entry, at) => {
    const path = `proxy:credentials:${at}`;
    if (!isMapping(entry))
      throw new ConfigError(`${path} must be a mapping, such as {username: ..., password: ...}`);
    const replaced = Object.keys(entry).flatMap((name) => {
      const spellings = PARTS.find((names) => names.includes(name));
      if (spellings) return spellings;
      throw new ConfigError(`${path}:${name} is not part of a credential.${didYouMean(name, PARTS.flat())}`);
    });
    const without = (options: Mapping): Mapping =>
      Object.fromEntries(Object.entries(options).filter(([name]) => !replaced.includes(name)));
    const { optional_args: more } = shared;
    return { ...without(shared), ...(isMapping(more) && { optional_args: without(more) }), ...entry };
  });
}

/** The settings for each credential, in order. There is at least one. */
export async function readEach<S>(
  { proxy, pki_dir }: ProxyOpts,
  read: (opts: ProxyOpts) => Promise<S>,
): Promise<[S, ...S[]]> {
  const all: S[] = [];
  for (const block of blocksOf(proxy)) {
    try {
      all.push(await read({ proxy: block, pki_dir }));
    } catch (error) {
      if (error instanceof ConfigError && block !== proxy)
        error.message += ` (with proxy:credentials:${all.length})`;
      throw error;
    }
  }
  return all as [S, ...S[]];
}
