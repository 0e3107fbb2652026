import type { SourceError } from "../base/errors.ts";
import { append, getOrCreate } from "../base/maps.ts";
import type { PlatformFiles } from "../network/platform/sources.ts";
import { ALL_KINDS } from "./kinds.ts";
import type { CodeKind } from "./kinds.ts";
import { nameClashes } from "./module.ts";
import type { LoadedModule } from "./module.ts";
import type { PackageSet } from "./packages/store.ts";

/** Users' files by path, each with the hash of its content. */
export type Manifest = Readonly<Record<string, string>>;

/** Every module, built in or synced, as loaded at one moment. It never changes, and minions may share it. */
export class Generation {
  readonly modules: readonly LoadedModule[];
  /** The modules that each minion must ask. Proxy modules come first, since `__proxyenabled__` may name one by an alias. */
  readonly conditional: readonly LoadedModule[];
  /** Errors in users' files. A missing package is not one: it only disables its importers. */
  readonly faults: readonly SourceError[];
  private readonly index = new Map<CodeKind, Map<string, LoadedModule[]>>();

  constructor(
    builtIn: readonly LoadedModule[],
    users: readonly LoadedModule[] = [],
    readonly manifest: Manifest = {},
    faults: readonly SourceError[] = [],
    /** Kept alive with the generation, so that its stack traces can be mapped. */
    readonly retained?: object,
    /** The npm packages that its files import from. */
    readonly packages?: PackageSet,
    readonly platforms?: PlatformFiles,
  ) {
    const replaced = new Set(users.map((module) => `${module.kind}/${module.fileName}`));
    this.modules = [
      ...users,
      ...builtIn.filter((module) => !replaced.has(`${module.kind}/${module.fileName}`)),
    ];
    for (const module of this.modules) {
      const ofKind = getOrCreate(this.index, module.kind, () => new Map<string, LoadedModule[]>());
      for (const name of [module.name, ...module.aliases]) append(ofKind, name, module);
    }
    // Those that each minion must ask may turn out to serve different minions.
    const certain = this.modules.filter(
      (module) => !users.includes(module) || !(module.problem ?? module.virtual ?? module.proxytypes),
    );
    this.faults = [...faults, ...nameClashes(certain).values()];
    const rank = ({ kind }: LoadedModule): number =>
      kind === "proxy" ? -2 : kind === "utils" ? -1 : ALL_KINDS.indexOf(kind);
    this.conditional = this.modules
      .filter((module) => module.virtual ?? module.proxytypes)
      .sort((a, b) => rank(a) - rank(b));
  }

  /** Users' modules come before the built-in ones. */
  named(kind: CodeKind, name: string): readonly LoadedModule[] {
    return this.index.get(kind)?.get(name) ?? [];
  }
}
