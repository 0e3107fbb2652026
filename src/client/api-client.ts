// The HTTP API, typed. It is handed the way to send a request, so that the console shares it.
import { dumpJson } from "../base/values/json.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import type { MatchedMinions } from "./results/match.ts";
import type { DeviceDetails, DevicePillar, DeviceReading } from "./results/device.ts";
import type { FormJob, FormOutcome, FunctionList } from "./results/functions.ts";
import type { JobFilter, JobPage, JobProgress } from "./results/jobs.ts";
import type { DeviceListing, DeviceOptions } from "./results/devices.ts";
import { answerTo, ApiError, streamOf } from "./transport.ts";
import type { EventStream, HttpRequest, HttpSender } from "./transport.ts";
import type {
  BatchOptions,
  CallOptions,
  ClientOptions,
  CurrentSession,
  EventOptions,
  JobDetails,
  JobSummary,
  KeyListing,
  LocalOptions,
  LoginOptions,
  LoginSession,
  MatchOptions,
  MinionOutcome,
  RunnerOutcome,
  StartedJob,
  StartedRunner,
} from "./types.ts";

type Target = string | string[];
type Outcomes<T> = Record<string, MinionOutcome<T>>;
type FullReturn = { ret: Value; retcode: number; jid: string | null; returned?: false; notice?: string };
type RunFields = CallOptions & { full_return?: boolean };
type Report = Omit<RunnerOutcome, "value"> & { return: Value; threw?: true; denied?: true };

export class ApiClient {
  // Private at run time too, so that printing a client does not print its token.
  #token?: string;
  readonly #base: URL;
  readonly #send: HttpSender;
  readonly #masked: boolean;

  constructor(send: HttpSender, { url, token, masked = false }: Omit<ClientOptions, "ca">) {
    this.#base = new URL(url.endsWith("/") ? url : `${url}/`);
    if (!["http:", "https:"].includes(this.#base.protocol))
      throw new TypeError("'url' must begin with https:// or http://");
    [this.#send, this.#token, this.#masked] = [send, token, masked];
  }

  /** Later requests use its token. */
  async login(credentials: LoginOptions): Promise<LoginSession> {
    const session = await this.#first<LoginSession>("login", { body: credentials });
    this.#token = session.token;
    return session;
  }

  /** Whose the token is, and what they may run on the master. */
  session(): Promise<CurrentSession> {
    return this.#first("session");
  }

  /** The names that a login may give as `eauth`. It needs no token. */
  async loginMethods(): Promise<string[]> {
    return (await this.#request<{ eauth: string[] }>("login")).eauth;
  }

  async logout(): Promise<void> {
    await this.#request("logout", { body: {} });
    this.#token = undefined;
  }

  /** Runs a function and waits. Each minion has an outcome; a target that matches none is an error. */
  local<T = Value>(tgt: Target, fun: string, options: LocalOptions = {}): Promise<Outcomes<T>> {
    return this.#outcomes("local", tgt, fun, options);
  }

  /** As `local`, a few devices at a time. */
  batch<T = Value>(tgt: Target, fun: string, options: BatchOptions): Promise<Outcomes<T>> {
    return this.#outcomes("local_batch", tgt, fun, options);
  }

  /** Sends a job and does not wait. `job` and `events` give its returns. */
  async start(tgt: Target, fun: string, options: LocalOptions = {}): Promise<StartedJob> {
    const [job] = await this.#run<Partial<StartedJob>>("local_async", fun, withTarget(tgt, options));
    if (!job?.jid) throw noMatch();
    return { jid: job.jid, minions: job.minions ?? [], missing: job.missing ?? [] };
  }

  /** What the runner returns. Its failure is an error. */
  async runner<T = Value>(fun: string, options: CallOptions = {}): Promise<T> {
    return resultOf(fun, await this.runnerOutcome<T>(fun, options));
  }

  /** For a runner that gives data with a non-zero exit, as `drift.check` does. One that gives none is an error. */
  async runnerOutcome<T = Value>(fun: string, options: CallOptions = {}): Promise<RunnerOutcome<T>> {
    const [report] = await this.#run<Report>("runner", fun, { ...options, full_return: true });
    return outcomeOf(fun, report);
  }

  /** Starts a runner and does not wait. Its result is the event `TAG/ret`, and is not stored. */
  async startRunner(fun: string, options: CallOptions = {}): Promise<StartedRunner> {
    return (await this.#run<StartedRunner>("runner_async", fun, options))[0] as StartedRunner;
  }

  /** Which of the user's minions a target means. It asks no minion. */
  match(tgt: Target, { signal, ...options }: MatchOptions = {}): Promise<MatchedMinions> {
    return this.#first("match", { body: withTarget(tgt, options), signal });
  }

  async wheel<T = Value>(fun: string, options: CallOptions = {}): Promise<T> {
    const [answer] = await this.#run<{ data: Report }>("wheel", fun, options);
    return resultOf(fun, outcomeOf<T>(fun, answer?.data));
  }

  /** Grains by id; false for a minion that does not answer. */
  async minions(glob = "*"): Promise<Record<string, Mapping | false>> {
    return this.#first(`minions/${encodeURIComponent(glob)}`);
  }

  async jobs(): Promise<Record<string, JobSummary>> {
    return this.#first("jobs");
  }

  /** Some of the stored jobs, newest first. */
  jobPage({ signal, ...filter }: JobFilter & { signal?: AbortSignal } = {}): Promise<JobPage> {
    const given = Object.entries(filter).flatMap(([name, value]): [string, string][] =>
      value ? [[name, String(value)]] : [],
    );
    return this.#first(`jobs/page?${new URLSearchParams(given)}`, { signal });
  }

  /** What has become of a job on these minions, or on all of its own. */
  jobProgress(
    jid: string,
    { ids, signal }: { ids?: string[]; signal?: AbortSignal } = {},
  ): Promise<JobProgress> {
    return this.#first(`jobs/${encodeURIComponent(jid)}/progress`, { body: { ids }, signal });
  }

  /** The functions that the user may run on all that the target matches. No device is asked, and no job is stored. */
  functions(tgt: Target, { signal, ...options }: Omit<MatchOptions, "fun"> = {}): Promise<FunctionList> {
    return this.#first("functions", { body: withTarget(tgt, options), signal });
  }

  /** Starts a job from text, which the master reads by the function's signature. */
  startForm(job: FormJob): Promise<FormOutcome> {
    return this.#first("functions/start", { body: job });
  }

  async job(jid: string): Promise<JobDetails> {
    if (!/^\d{20}$/.test(jid)) throw new TypeError("a job id has 20 digits");
    return (await this.#request<{ info: [JobDetails] }>(`jobs/${jid}`)).info[0];
  }

  /** The user's devices and their states, as the master knows them. No device is asked. */
  async devices({ ids, grains = [], signal }: DeviceOptions = {}): Promise<DeviceListing> {
    const query = new URLSearchParams(grains.map((name): [string, string] => ["grain", name]));
    // No id at all would ask for every device.
    for (const id of ids?.length === 0 ? [""] : (ids ?? [])) query.append("id", id);
    return this.#first(`devices?${query}`, { signal });
  }

  /** One device's grains and connection history, as the master has them. */
  device(id: string, signal?: AbortSignal): Promise<DeviceDetails> {
    return this.#first(`devices/${encodeURIComponent(id)}`, { signal });
  }

  /** The pillar that is in effect on it, masked. The master answers, also while its proxy is away. */
  devicePillar(id: string, signal?: AbortSignal): Promise<DevicePillar> {
    return this.#first(`devices/${encodeURIComponent(id)}/pillar`, { signal });
  }

  /** Runs a getter on one device, and leaves no job or event. It waits for at most five seconds. */
  reading<T = Value>(id: string, fun: string, signal?: AbortSignal): Promise<DeviceReading<T>> {
    return this.#first(`devices/${encodeURIComponent(id)}/readings/${encodeURIComponent(fun)}`, { signal });
  }

  async keys(): Promise<KeyListing> {
    return (await this.#request<{ return: KeyListing }>("keys")).return;
  }

  /** Resolves once the master is listening, so a job started afterwards is not missed. */
  events({ tag = "*", heartbeat = 15, signal }: EventOptions = {}): Promise<EventStream> {
    const query = new URLSearchParams({ heartbeat: String(heartbeat) });
    for (const glob of [tag].flat()) query.append("tag", glob);
    return streamOf(this.#send, this.#requestTo(`events?${query}`, { signal }), heartbeat);
  }

  async #outcomes<T>(client: string, tgt: Target, fun: string, options: LocalOptions): Promise<Outcomes<T>> {
    const fields = { ...withTarget(tgt, options), full_return: true };
    const parts = await this.#run<Record<string, FullReturn>>(client, fun, fields);
    const returns = parts.flatMap((part) => Object.entries(part));
    if (returns.length === 0) throw noMatch();
    return Object.fromEntries(
      returns.map(([id, { ret, retcode, jid, returned = true, notice }]): [string, MinionOutcome<T>] => {
        const more = notice === undefined ? {} : { notice };
        if (retcode === 0 && jid !== null) return [id, { ok: true, value: ret as T, jid, ...more }];
        return [id, { ok: false, error: ret, retcode, returned, jid, ...more }];
      }),
    );
  }

  async #run<T>(client: string, fun: string, { signal, ...fields }: RunFields): Promise<T[]> {
    return (await this.#request<{ return: T[] }>("", { body: [{ ...fields, client, fun }], signal })).return;
  }

  async #first<T>(path: string, more?: Partial<HttpRequest>): Promise<T> {
    return (await this.#request<{ return: [T] }>(path, more)).return[0];
  }

  async #request<T>(path: string, more: Partial<HttpRequest> = {}): Promise<T> {
    return (await answerTo(this.#send, this.#requestTo(path, more))) as T;
  }

  #requestTo(path: string, more: Partial<HttpRequest>): HttpRequest {
    const headers = {
      ...(this.#token && { "x-auth-token": this.#token }),
      ...(this.#masked && { "x-mask-secrets": "true" }),
    };
    return { url: new URL(path, this.#base), headers, ...more };
  }
}

function withTarget(tgt: Target, options: LocalOptions): LocalOptions & { tgt: Target } {
  return { ...options, tgt, tgt_type: options.tgt_type ?? (Array.isArray(tgt) ? "list" : "glob") };
}

function noMatch(): ApiError {
  return new ApiError("No minions matched the target. No job was sent.", 200);
}

function outcomeOf<T>(fun: string, report: Report | undefined): RunnerOutcome<T> {
  if (!report || report.threw) throw failure(fun, report?.return, report?.denied);
  const { return: value, retcode, jid, notice } = report;
  return { value: value as T, retcode, jid, ...(notice !== undefined && { notice }) };
}

function resultOf<T>(fun: string, { value, retcode }: RunnerOutcome<T>): T {
  if (retcode === 0) return value;
  throw failure(fun, value);
}

function failure(fun: string, reason: unknown, denied?: boolean): ApiError {
  return new ApiError(
    `${fun} failed: ${typeof reason === "string" ? reason : dumpJson(reason)}`,
    200,
    denied,
  );
}
