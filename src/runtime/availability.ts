// Decides which modules of a generation serve one minion.
import { adopted } from "../base/async/awaitable.ts";
import { within } from "../base/time.ts";
import { isMapping } from "../base/values/value.ts";
import { Functions } from "./functions.ts";
import type { Generation } from "./generation.ts";
import { nameClashes } from "./module.ts";
import type { LoadedModule } from "./module.ts";
import { refusingDevice } from "./runtime.ts";
import type { Context, Runtime } from "./runtime.ts";
import { runAsJob } from "./scope.ts";
import { explain } from "./trace.ts";

/** Why a module is not available, or nothing if it is. */
type Reason = string | undefined;

const VIRTUAL_SECONDS = 10;

const NO_DEVICE_YET = refusingDevice(
  "__virtual__ cannot call the device; decide from __opts__, __pillar__ or __grains__",
);

/** Asks every module whether it serves this minion, in a context that need not be in effect yet. */
export async function resolveFunctions(
  runtime: Runtime,
  code: Generation,
  context: Context,
  cache: Record<string, unknown>,
): Promise<Functions> {
  const { proxy } = context.opts;
  const proxytype = isMapping(proxy) && typeof proxy.proxytype === "string" ? proxy.proxytype : undefined;
  const functions = new Functions(code, proxytype, cache);
  for (const module of code.conditional) functions.off.set(module, "its __virtual__ has not been asked yet");
  await runAsJob(runtime, { view: { context, functions, device: NO_DEVICE_YET } }, async () => {
    for (const module of code.conditional) {
      // Most answer at once, and a wait for each would cost more than all their answers.
      const asked = wrongProxytype(functions, module) ?? askVirtual(functions, module);
      const reason = asked instanceof Promise ? await asked : asked;
      if (reason === undefined) functions.off.delete(module);
      else functions.off.set(module, reason);
    }
  });
  refuseNameClashes(functions);
  return functions;
}

function wrongProxytype(functions: Functions, { kind, proxytypes }: LoadedModule): Reason {
  if (!proxytypes || kind === "proxy" || proxytypes.includes("*")) return undefined;
  const served = [functions.proxytype, functions.proxyModule?.name];
  if (proxytypes.some((type) => served.includes(type))) return undefined;
  return `it is for proxytype ${proxytypes.join(" or ")}, and this minion's is ${functions.proxytype ?? "not set"}`;
}

function askVirtual(functions: Functions, module: LoadedModule): Reason | Promise<Reason> {
  if (!module.virtual) return undefined;
  const failed = (error: unknown): string => `its __virtual__ failed: ${explain(error)}`;
  const take = (answer: unknown): Reason => {
    const [verdict, reason] = Array.isArray(answer) ? (answer as unknown[]) : [answer];
    if (!verdict && reason && module.file.startsWith("the built-in ")) return String(reason);
    if (!verdict) return `its __virtual__ returned false${reason ? `: ${String(reason)}` : ""}`;
    if (typeof verdict === "string" && verdict !== module.name) functions.renamed.push([verdict, module]);
    return undefined;
  };
  try {
    const answer = adopted(module.virtual());
    return answer instanceof Promise
      ? within(VIRTUAL_SECONDS, "it", answer).then(take).catch(failed)
      : take(answer);
  } catch (error) {
    return failed(error);
  }
}

function refuseNameClashes(functions: Functions): void {
  const { modules } = functions.code;
  if (modules.filter(({ file }) => file.startsWith("salt://")).length < 2) return;
  const available = modules.filter((module) => functions.isAvailable(module));
  for (const [module, { reason }] of nameClashes(available, (each) => functions.nameOf(each)))
    functions.off.set(module, reason);
}
