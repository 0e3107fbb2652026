import type { CommonConfig } from "../../settings/common.ts";
import { freeze } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import { endpointOf } from "../../runtime/endpoint.ts";
import type { Endpoint } from "../../runtime/endpoint.ts";
import { resolveFunctions } from "../../runtime/availability.ts";
import { Functions } from "../../runtime/functions.ts";
import { refusingDevice } from "../../runtime/runtime.ts";
import type { Context, JobScope, Runtime, View } from "../../runtime/runtime.ts";
import type { Generation } from "../../runtime/generation.ts";
import { CODE_KINDS } from "../../runtime/kinds.ts";
import { BUILT_IN_CODE } from "../../builtins.ts";
import type { Library } from "../../runtime/library.ts";
import { runAsJob } from "../../runtime/scope.ts";
import type { TemplateFile } from "../../render/jinja/index.ts";
import { renderInScope } from "../../runtime/render/scoped.ts";
import type { ScopedRender } from "../../runtime/render/scoped.ts";
import type { FileSource } from "../../protocol/file-source.ts";
import { servedFilesOf, servesBase } from "./git/gitfs.ts";
import type { MineStore } from "./mine.ts";

const NO_DEVICE = refusingDevice(
  "this needs the device, and pillar is rendered on the master, which has no connection to it",
);

/** Of the master's own settings, what a template may read in `opts`. */
const SHOWN_SETTINGS = [
  "nodegroups",
  "renderer",
  "jinja_env",
  "jinja_sls_env",
  "pillar_merge_lists",
  "file_roots",
  "pillar_roots",
];

/** A stand-in for one minion on the master: its id and grains and the same execution modules, but no device. */
export class MasterRuntime implements Runtime {
  view: View;
  private loading?: Promise<Functions>;

  constructor(
    readonly id: string,
    private readonly grains: Mapping | (() => Readonly<Mapping>),
    private readonly opts: Mapping,
    private readonly config: CommonConfig,
    private readonly library: Library,
    readonly readMine: Runtime["readMine"],
    readonly files: FileSource = servedFilesOf(config),
  ) {
    this.view = {
      context: this.context({}),
      functions: new Functions(BUILT_IN_CODE, undefined, {}),
      device: NO_DEVICE,
    };
  }

  /** Renders with `pillar` as the template's `pillar`. */
  render(file: TemplateFile, pillar: Mapping, request: ScopedRender): Promise<Value> {
    this.view = { ...this.view, context: this.context(pillar) };
    const job: JobScope = { view: this.view };
    const beforeCall = async (): Promise<void> => {
      const functions = await (this.loading ??= this.loadModules());
      job.view = this.view = { ...this.view, functions };
    };
    return runAsJob(this, job, () => renderInScope(file, { ...request, beforeCall }));
  }

  /** Runs `work` as one job, with `pillar`, and with the code that `adapt` makes of the usual. */
  async run<T>(pillar: Mapping, adapt: (code: Generation) => Generation, work: () => Promise<T>): Promise<T> {
    const context = this.context(freeze(pillar));
    const functions = await resolveFunctions(this, adapt((await this.loadModules()).code), context, {});
    this.view = { ...this.view, context, functions };
    return runAsJob(this, { view: this.view }, work);
  }

  /** Why a minion would refuse this pillar's proxy block, if it would. */
  async endpoint(pillar: Mapping): Promise<Endpoint> {
    this.view = { ...this.view, context: this.context(pillar) };
    return endpointOf(this, this.view.context, await this.loadModules());
  }

  private context(pillar: Mapping): Context {
    const settings = Object.fromEntries(SHOWN_SETTINGS.map((key) => [key, this.config.opts[key] ?? null]));
    const grains = typeof this.grains === "function" ? this.grains() : freeze(this.grains);
    const opts = {
      ...settings,
      ...this.opts,
      __role: "master",
      id: this.id,
      test: false,
      proxy: pillar.proxy ?? {},
    };
    // To freeze the pillar so far would merge all of it for each file.
    return { pillar, grains, opts: Object.freeze({ ...freeze(opts), pillar, grains }) };
  }

  /** Users' modules are read from the file roots as they are now; the master needs no sync. */
  private async loadModules(): Promise<Functions> {
    const envs = servesBase(this.config) ? ["base"] : [];
    const { manifest } = await this.library.fetch(this.files, envs, CODE_KINDS, {});
    return resolveFunctions(this, await this.library.generation(manifest), this.view.context, {});
  }
}

export interface RuntimeServices {
  config(): CommonConfig;
  library: Library;
  mine: MineStore;
}

/** It acts as the minion `id`, or else as the master itself, which may read all of the mine. */
export function runtimeFor(
  { config, library, mine }: RuntimeServices,
  id?: string,
  grains: Mapping = { id: "master" },
  opts: Mapping = {},
): MasterRuntime {
  return new MasterRuntime(id ?? "master", grains, opts, config(), library, (query) => mine.get(query, id));
}
