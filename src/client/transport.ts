// Requests, refusals and event streams, the same in Node and in a browser.
import { messageOf, prefixErrors, resultOrUndefined } from "../base/errors.ts";
import { dumpJson, loadJson } from "../base/values/json.ts";
import { isMapping } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";

/** The API refused a request, a function on the master failed, or the connection did. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    message: string,
    /** The HTTP status. Without one there was no whole answer, and what was asked may have been done. */
    readonly status?: number,
    /** The login is good, and the user's rules do not allow it. */
    readonly denied = false,
  ) {
    super(message);
  }
}

/** Resolves once the response's headers have come. */
export type HttpSender = (
  url: URL,
  request: { method: string; headers: Record<string, string>; body?: string; signal?: AbortSignal },
) => Promise<{ status: number; text: AsyncIterable<string> }>;

export interface HttpRequest {
  url: URL;
  headers: Record<string, string>;
  /** With one, it is a POST. */
  body?: unknown;
  signal?: AbortSignal;
}

export interface BrineEvent {
  tag: string;
  data: Mapping;
}

export interface EventStream extends AsyncIterable<BrineEvent> {
  close(): void;
}

/** How many heartbeats may be missed before a stream counts as broken. */
const SILENT_BEATS = 3;

/** Gives the text of a response with a status of 2xx. */
async function open(send: HttpSender, request: HttpRequest): Promise<AsyncIterable<string>> {
  const { url, signal } = request;
  const body = request.body === undefined ? undefined : dumpJson(request.body);
  const headers = {
    accept: "application/json",
    ...(body && { "content-type": "application/json" }),
    ...request.headers,
  };
  const { status, text } = await send(url, { method: body ? "POST" : "GET", headers, body, signal }).catch(
    (error: unknown) => {
      throw signal?.aborted ? error : new ApiError(`No answer from ${url.origin}: ${messageOf(error)}`);
    },
  );
  if (status >= 200 && status < 300) return text;
  const refusal = await valueOf(text).catch(() => null);
  const { return: said, denied }: Partial<Mapping> = isMapping(refusal) ? refusal : {};
  const message = typeof said === "string" ? said : `${url.origin} answered ${status}`;
  throw new ApiError(message, status, denied === true);
}

/** `JSON.parse` is several times as fast, but rounds long integers and reorders keys that are numbers. */
export function readJson(text: string, what: string): Value {
  const isPlain = !/(?<![\w"/.])\d{16}|"\d+"\s*:/.test(text);
  return (isPlain ? resultOrUndefined(() => JSON.parse(text) as Value) : undefined) ?? loadJson(text, what);
}

async function valueOf(chunks: AsyncIterable<string>): Promise<Value> {
  const read = async (): Promise<Value> => {
    let text = "";
    for await (const chunk of chunks) text += chunk;
    return readJson(text, "the answer");
  };
  return prefixErrors("The API's answer could not be read: ", read, ApiError);
}

export async function answerTo(send: HttpSender, request: HttpRequest): Promise<Value> {
  return valueOf(await open(send, request));
}

/**
 * Ends quietly only if the caller ends it. Events are not replayed, so any other end is an error. `heartbeat` is the
 * seconds between the master's signs of life.
 */
export async function streamOf(
  send: HttpSender,
  request: HttpRequest,
  heartbeat: number,
): Promise<EventStream> {
  const ender = new AbortController();
  const close = (): void => ender.abort();
  const silence = new ApiError(`The master has sent nothing for ${SILENT_BEATS * heartbeat} s.`);
  // Only time spent waiting for the master counts, and not the time that the caller takes over an event.
  const inTime = async <T>(waiting: Promise<T>): Promise<T> => {
    const timer = setTimeout(() => ender.abort(silence), 1000 * SILENT_BEATS * heartbeat);
    try {
      return await waiting;
    } catch (error) {
      throw ender.signal.reason === silence ? silence : error;
    } finally {
      clearTimeout(timer);
    }
  };
  request.signal?.throwIfAborted();
  request.signal?.addEventListener("abort", close, { signal: ender.signal });
  const opening = inTime(open(send, { ...request, signal: ender.signal }));
  opening.catch(close);
  const chunks = (await opening)[Symbol.asyncIterator]();

  async function* read(): AsyncGenerator<BrineEvent, void> {
    let partial = "";
    try {
      for (let next; !(next = await inTime(chunks.next())).done;) {
        const lines = next.value.split("\n");
        lines[0] = partial + lines[0];
        partial = lines.pop() ?? "";
        for (const line of lines)
          if (line.startsWith("data: "))
            yield readJson(line.slice("data: ".length), "an event") as unknown as BrineEvent;
      }
      if (!ender.signal.aborted)
        throw new ApiError("The master ended the event stream: the token is no longer valid.", 401);
    } catch (error) {
      if (error instanceof ApiError) throw error;
      if (!ender.signal.aborted) throw new ApiError(`The event stream broke: ${messageOf(error)}`);
    } finally {
      close();
    }
  }
  const events = read();
  return { [Symbol.asyncIterator]: () => events, close };
}
