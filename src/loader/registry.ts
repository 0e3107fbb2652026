import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { compileFunction } from "node:vm";
import { CommandError, messageOf, SourceError } from "../data/errors.ts";
import { loadJson } from "../data/json.ts";
import { didYouMean } from "../data/suggest.ts";
import type { Script } from "./compiled.ts";
import type { Exports } from "./generation.ts";
import { placeOf, traceName } from "./trace.ts";

/** One synced file, ready to run; or the error that it is. */
export type Unit = { hash: string; script: Script } | { json: string } | { fault: SourceError };

/** Resolves to nothing when the package is not installed. */
export type PackageImporter = (specifier: string) => Promise<Exports | undefined>;

/** Disables the files that import the package, directly or not, and no others. */
export class MissingPackageError extends CommandError {}

type Body = (
  exports: object,
  load: (from: string, isStatic?: boolean) => Promise<Exports>,
  meta: object,
) => Promise<void>;

interface Entry {
  exports: Exports;
  done: Promise<Exports>;
  /** The file whose import this one is waiting for. */
  waitsFor?: Entry;
}

const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", "/index.ts", "/index.js"];

/**
 * Runs one generation's files, each once. Node's own module cache never lets go of a file, so it cannot hold
 * code that changes; when a registry is dropped, all its code goes with it.
 */
export class Registry {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly units: ReadonlyMap<string, Unit>,
    private readonly brine: Exports,
    private readonly importPackage: PackageImporter,
  ) {}

  load(path: string): Promise<Exports> {
    return this.entry(path).done;
  }

  /** Names that a file imports and its source does not export. Ask once all files have run, cycles included. */
  async missingExports(path: string): Promise<SourceError[]> {
    const unit = this.units.get(path);
    const faults: SourceError[] = [];
    for (const { from, line, names } of unit && "script" in unit ? unit.script.imports : []) {
      if (names.length === 0) continue;
      const exports = await this.import(path, from, false);
      for (const name of names.filter((each) => !(each in exports))) {
        const reason = `'${from}' has no export named '${name}'.${didYouMean(name, Object.keys(exports))}`;
        faults.push(new SourceError(reason, `salt://${path}`, line));
      }
    }
    return faults;
  }

  private entry(path: string): Entry {
    let entry = this.entries.get(path);
    if (!entry) {
      const exports = {};
      entry = { exports, done: Promise.resolve().then(() => this.evaluate(path, exports)) };
      this.entries.set(path, entry);
    }
    return entry;
  }

  private async evaluate(path: string, exports: Record<string, unknown>): Promise<Exports> {
    const file = `salt://${path}`;
    const unit = this.units.get(path) as Unit;
    if ("fault" in unit) throw unit.fault;
    if ("json" in unit) return asModule({ default: loadJson(unit.json, file) });
    try {
      const filename = traceName(path, unit.hash, unit.script);
      const source = `return async (exports, __import, __meta) => {\n${unit.script.code}\n}`;
      const body = (compileFunction(source, [], { filename, lineOffset: -1 }) as () => Body)();
      await body(exports, (from, isStatic = false) => this.import(path, from, isStatic), { url: file });
      return exports;
    } catch (error) {
      if (error instanceof SourceError || error instanceof MissingPackageError) throw error;
      const place = placeOf(error) ?? { file };
      throw new SourceError(messageOf(error), place.file, place.line);
    }
  }

  private async import(importer: string, from: string, isStatic: boolean): Promise<Exports> {
    if (from === "brine") return asModule(this.brine);
    if (isBuiltin(from)) return asModule((await import(from)) as Exports);
    const fault = (reason: string): SourceError => {
      const unit = this.units.get(importer);
      const line =
        unit && "script" in unit ? unit.script.imports.find((each) => each.from === from)?.line : undefined;
      return new SourceError(reason, `salt://${importer}`, line);
    };
    if (/^\.\.?(\/|$)/.test(from)) {
      const path = this.resolve(posix.join(posix.dirname(importer), from));
      if (path) return this.importFile(this.entry(importer), this.entry(path), isStatic);
      throw fault(
        `it imports '${from}', which is not among the synced files; check the path and run saltutil.sync_all`,
      );
    }
    if (!/^[@\w]/.test(from) || from.includes(":")) {
      throw fault(
        `it imports '${from}'; only relative files, Node's built-ins, brine and npm packages can be imported`,
      );
    }
    const found = await this.importPackage(from).catch((error: unknown) => {
      throw new MissingPackageError(
        fault(`the package '${from}' does not load: ${messageOf(error)}`).message,
      );
    });
    if (found) return asModule(found);
    throw new MissingPackageError(fault(`it imports the package '${from}', which is not installed`).message);
  }

  private async importFile(importer: Entry, target: Entry, isStatic: boolean): Promise<Exports> {
    for (let link: Entry | undefined = target; link; link = link.waitsFor) {
      if (link === importer) return isStatic ? target.exports : target.done;
    }
    if (!isStatic) return target.done;
    importer.waitsFor = target;
    try {
      return await target.done;
    } finally {
      importer.waitsFor = undefined;
    }
  }

  private resolve(path: string): string | undefined {
    const base = path.replace(/\/$/, "");
    // TypeScript's convention writes `./x.js` for `x.ts`.
    const candidates = [...ENDINGS.map((ending) => base + ending), base.replace(/js$/, "ts")];
    return candidates.find((candidate) => this.units.has(candidate));
  }
}

/** The mark tells the transpiled import helpers to take `default` and named exports as they are. */
function asModule(exports: Exports): Exports {
  return Object.defineProperty({ ...exports }, "__esModule", { value: true });
}
