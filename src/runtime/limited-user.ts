// What a limited API user put into a job, and whether they may have it.
import { dirname, isAbsolute, normalize } from "node:path";
import { DeniedError } from "../base/errors.ts";
import { entries, isMapping } from "../base/values/value.ts";
import type { Value } from "../base/values/value.ts";
import type { Call } from "../protocol/job.ts";
import type { Grant, Rights } from "../protocol/rights.ts";
import { readArgument, splitKeyword } from "../render/arguments.ts";

/** A last `{` may meet another word's first. */
const JINJA = /\{[{%]|\{$/;
/** Printed into YAML, a later line could be a key or an item of its own, and an escape could spell anything. */
const YAML_LINE = /^\s*[-?](\s|$)|:(\s|$)|["']:/;
const YAML_ESCAPE = /\\[xuUnrNLP/\r\n]|!!binary|!</;
/** The same in a file, where a serializer has doubled each backslash that is meant as one. */
const LIVE_ESCAPE = /(?<!\\)(?:\\\\)*\\[xuUnrNLP/\r\n]|!!binary|!</;
const APPLIES_FILES = /^state\.(?:apply|sls)$/;
const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;

/**
 * The rules decide on whatever the user's own words name, however deep in the job it is used. What an operator's
 * file or module names by itself is the operator's choice, and is not checked.
 */
export class LimitedUser {
  readonly words = new Set<string>();
  /** Whether their words could be a template, or a part of one. */
  wroteJinja = false;
  /** Whether their words could add to the structure of an SLS file that prints them. */
  wroteYaml = false;
  /** Whether a file did print such words as they are. */
  shapedYaml = false;
  private wroteEscape = false;
  /** Words that they gave only as the name of an SLS file, which no template gets as data. */
  private readonly slsNames = new Set<string>();
  private readonly yamlKeys = new Set<string>();
  private readonly names = new Set<string>();
  private readonly paths = new Set<string>();
  private namesParentFolder = false;

  constructor(
    readonly user: string,
    readonly grants: Grant[],
    private readonly fits: (fun: string) => boolean,
    /** On the master, where `fits` is about runners. */
    private readonly fitsOn?: (id: string, fun: string) => boolean,
  ) {}

  static on(id: string, { user, grants, words = [] }: Rights): LimitedUser {
    const here = grants.flatMap(({ minions, ...grant }) => (minions?.includes(id) === false ? [] : [grant]));
    const patterns = here.map(({ source, flags }) => new RegExp(source, flags));
    const fits = (fun: string): boolean => patterns.some((pattern) => pattern.test(fun));
    // It calls any function, and only a rule that names it allows it.
    return new LimitedUser(user, here, fits("test.cross_test") ? () => true : fits).add(words);
  }

  /** Takes every text in `value`, keys too, as the user's. */
  add(value: Value): this {
    for (const word of textsIn(value)) {
      this.slsNames.delete(word);
      if (this.words.has(word)) continue;
      this.words.add(word);
      this.wroteJinja ||= JINJA.test(word);
      this.wroteYaml ||= couldBeYaml(word);
      this.wroteEscape ||= YAML_ESCAPE.test(word);
      for (const line of laterYamlLines(word)) this.yamlKeys.add(keyOf(line));
      for (const name of namesIn(word)) this.names.add(name);
      for (const part of [word, ...word.split(/[\s"',=[\]{}]+/).filter((each) => each !== "/")]) {
        this.namesParentFolder ||= /(^|\/)\.\.(\/|$)/.test(part);
        if (part.includes("/")) this.paths.add(plainPath(part));
      }
    }
    return this;
  }

  /** A typed word counts both as it is and as it is read, since only its parameter knows which it will be. */
  async addCalls(calls: readonly Call[]): Promise<this> {
    const files: Value[] = [];
    for (const { fun, typed = [], arg = [], kwarg = {} } of calls) {
      const given: [name: Value, value: Value][] = [
        ...arg.map((each): [Value, Value] => ["", each]),
        ...entries(kwarg),
      ];
      for (const word of typed) {
        const [name = "", text = word] = splitKeyword(word) ?? [];
        given.push([name, [text, await readArgument(text)]]);
      }
      const first = typed.length > 0 && arg.length > 0 ? -1 : given.findIndex(([name]) => name === "");
      this.add(fun);
      for (const [at, [name, value]] of given.entries()) {
        const isFile = APPLIES_FILES.test(fun) && (at === first || name === "mods");
        if (isFile) files.push(value);
        this.add(isFile ? name : [name, value]);
      }
    }
    const onlyFiles = textsIn(files).filter((word) => /^[\w-]+$/.test(word) && !this.words.has(word));
    this.add(files);
    for (const word of onlyFiles) this.slsNames.add(word);
    return this;
  }

  /** Takes a rendered file that is about to be parsed. Words that `|json` printed, or in a block of text, did not shape it. */
  seeRendered(text: string): void {
    if (!this.wroteYaml) return;
    this.shapedYaml ||=
      (this.wroteEscape && LIVE_ESCAPE.test(text)) ||
      outsideBlocks(text).some((line) => YAML_LINE.test(line) && this.yamlKeys.has(keyOf(line)));
  }

  mayRun(...anyOf: string[]): boolean {
    return anyOf.some(this.fits);
  }

  /** Whether a function, a state or a keyword of that name stands in their words. */
  named(name: string): boolean {
    return this.names.has(name.toLowerCase());
  }

  namedPath(path: string): boolean {
    if (this.namesParentFolder || (!isAbsolute(path) && this.words.has(path))) return true;
    const whole = plainPath(path);
    return [...this.paths].some((part) => (part === "/" ? dirname(whole) === part : whole.includes(part)));
  }

  /** The texts in `value` that they wrote or may have shaped: their words for a job that is made from it. */
  wordsIn(value: Value): string[] {
    return [...new Set(textsIn(value))].filter(
      (text) =>
        (this.words.has(text) && !this.slsNames.has(text)) ||
        namesIn(text).some((name) => name.includes(".") && this.names.has(name)) ||
        (text.includes("/") && this.namedPath(text)) ||
        (this.wroteJinja && JINJA.test(text)) ||
        (this.wroteYaml && couldBeYaml(text)),
    );
  }

  /** Refuses unless the rules allow one of the functions. With none, it is for unlimited users only. */
  require(what: string, ...anyOf: string[]): void {
    if (!this.mayRun(...anyOf)) throw new DeniedError(this.refusal(what, anyOf));
  }

  /** On the master: whether they have a rule for `fun` on that minion. */
  mayRunOn(id: string, fun: string): boolean {
    return this.fitsOn?.(id, fun) === true;
  }

  /** If they named `runner`, `what` needs a rule for `fun` on that minion. */
  requireOn(id: string, runner: string, what: string, fun: string): void {
    if (this.named(runner) && !this.mayRunOn(id, fun))
      throw new DeniedError(this.refusal(what, [`${fun} on ${id}`]));
  }

  /** Why the job may not call a function, if they named it and have no rule for it. */
  whyNot(fun: string): string | undefined {
    return this.named(fun) && !this.fits(fun) ? this.refusal(`run ${fun}`, [fun]) : undefined;
  }

  checkCall(fun: string): void {
    const refusal = this.whyNot(fun);
    if (refusal) throw new DeniedError(refusal);
  }

  checkPath(path: string): void {
    if (!this.namedPath(path)) return;
    throw new DeniedError(
      `${this.user} has limited rights, and may not name a path on the machine that Brine runs on; to read a file, give its salt:// URL`,
    );
  }

  private refusal(what: string, anyOf: string[]): string {
    const needed = anyOf.length > 0 ? `a rule for ${anyOf.join(" or ")}` : "unlimited rights";
    return `${this.user} may not ${what}: that needs ${needed} in external_auth`;
  }
}

export function textsIn(value: Value): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isMapping(value) ? entries(value).flatMap(textsIn) : [];
}

function namesIn(text: string): string[] {
  return text.toLowerCase().match(/[\w$./-]+/g) ?? [];
}

function couldBeYaml(text: string): boolean {
  return YAML_ESCAPE.test(text) || laterYamlLines(text).length > 0;
}

function laterYamlLines(text: string): string[] {
  return text.split(LINE_BREAK).filter((line, at) => at > 0 && YAML_LINE.test(line));
}

function outsideBlocks(yaml: string): string[] {
  let keyColumn = Infinity;
  return yaml.split(LINE_BREAK).filter((line) => {
    const indent = line.search(/[^ ]/);
    if (indent < 0 || indent > keyColumn) return false;
    keyColumn = /^( *(?:- )?)\w+: [|>][+-]?$/.exec(line)?.[1]?.length ?? Infinity;
    return true;
  });
}

/** Only its letters and digits, which filters such as `indent`, `lower` and `replace` mostly leave. */
function keyOf(line: string): string {
  return (line.split(":", 1)[0] ?? "").toLowerCase().replace(/[^a-z\d]/g, "");
}

function plainPath(path: string): string {
  return normalize(path.trim().replace(/^file:/, ""))
    .replace(/(?<=.)\/$/, "")
    .toLowerCase();
}
