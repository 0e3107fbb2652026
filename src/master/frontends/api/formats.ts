// Bodies in, as JSON, YAML or a form; responses out, as JSON or YAML.
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { CommandError } from "../../../base/errors.ts";
import { append } from "../../../base/maps.ts";
import { decodeText } from "../../../base/text.ts";
import { dumpJson, loadJson } from "../../../base/values/json.ts";
import { isMapping, mapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { dumpYaml } from "../../../render/yaml/dump.ts";
import { loadYaml } from "../../../render/yaml/load.ts";
import { HttpError } from "./http-error.ts";
import { MAX_COMMANDS } from "./lowstate.ts";
import type { Lowstate } from "./lowstate.ts";
import { Spool } from "./spool.ts";

/** What is read before a login. YAML is slow enough for a large body to hold up the master. */
export const UNAUTHENTICATED_BYTES = 16 * 1024;

const FORM = "application/x-www-form-urlencoded";
const SOURCE = "the request";
/** How much more than its own length a body may stand for. */
const YAML_SLACK = 200_000;
const COMPRESSED_BYTES = 64 * 1024;
const TAKES_GZIP = /(?:^|,)\s*gzip\s*(?:$|,|;\s*q=(?:1|0\.0*[1-9]))/i;

const READERS: Record<string, (text: string) => Value> = {
  "application/json": readJson,
  "text/plain": readJson,
  "application/x-yaml": readYaml,
  "application/yaml": readYaml,
  "text/yaml": readYaml,
  [FORM]: readForm,
};

export const MEDIA_TYPES = Object.keys(READERS);

interface Body {
  bytes: Buffer;
  type: string;
}

/** A body is only kept here. It is read by `commandsIn`, after the token has been checked. */
export function acceptBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  for (const type of MEDIA_TYPES)
    app.addContentTypeParser(type, { parseAs: "buffer" }, (_, bytes, done) => done(null, { bytes, type }));
}

/** One mapping, or a list of them. `slowLimit` is for the formats other than JSON. */
export function commandsIn(request: FastifyRequest, slowLimit = Infinity): Lowstate[] {
  const { bytes, type } = (request.body as Body | undefined) ?? {};
  const read = READERS[type ?? ""];
  if (!bytes?.length || !read) throw new CommandError("the request has no body; send JSON, YAML or a form.");
  if (read !== readJson && bytes.length > slowLimit)
    throw new HttpError(
      413,
      `Here YAML or a form may have ${slowLimit} bytes; send JSON, or log in and use /.`,
    );
  const value = read(decodeText(bytes, SOURCE));
  const list = Array.isArray(value) ? value : [value];
  if (list.length === 0 || !list.every(isMapping))
    throw new CommandError("the request must be a mapping, or a list of mappings.");
  if (list.length > MAX_COMMANDS)
    throw new CommandError(`a request may have ${MAX_COMMANDS} commands; split it up.`);
  return list.map((fields) => ({ fields, isForm: type === FORM }));
}

const spools = new WeakMap<FastifyReply, Spool>();

/** Where the large values of this reply wait. `respond` puts them back. */
export function spoolFor(reply: FastifyReply, folder: string): Spool {
  // In YAML it stands inside a block, so it must be one line.
  const inYaml = (value: Value): string => dumpYaml([value], { flow: true }).trim().slice(1, -1);
  const spool = new Spool(folder, wantsYaml(reply) ? inYaml : asJson);
  spools.set(reply, spool);
  return spool;
}

export function respond(reply: FastifyReply, value: unknown, status = 200): FastifyReply {
  const [isYaml, spool] = [wantsYaml(reply), spools.get(reply)];
  const text = isYaml ? dumpYaml(value) : asJson(value);
  const body = spool?.isUsed ? Readable.from(spool.fill(text), { objectMode: false }) : Buffer.from(text);
  reply.code(status).type(isYaml ? "application/x-yaml" : "application/json");
  const isLarge = body instanceof Readable || body.length >= COMPRESSED_BYTES;
  if (!isLarge || !TAKES_GZIP.test(reply.request.headers["accept-encoding"] ?? "")) return reply.send(body);
  // The quickest level already makes a table a tenth of its size. A failure ends the stream, which Fastify sees.
  const gzip = createGzip({ level: 1, chunkSize: 2 ** 18 });
  return reply
    .headers({ "content-encoding": "gzip", vary: "accept-encoding" })
    .send(pipeline(body instanceof Readable ? body : [body], gzip, () => {}));
}

/** Any value but `false` asks for them, so that a misspelt one shows no secret. */
export function wantsMasks({ headers }: FastifyRequest): boolean {
  return String(headers["x-mask-secrets"] ?? false).toLowerCase() !== "false";
}

function wantsYaml(reply: FastifyReply): boolean {
  return /yaml/.test(/yaml|json/.exec(reply.request.headers.accept ?? "")?.[0] ?? "");
}

function asJson(value: unknown): string {
  return dumpJson(value, { strict: true });
}

function readJson(text: string): Value {
  return loadJson(text, SOURCE);
}

/** Aliases would let a small body stand for a job far past the limit on size. */
function readYaml(text: string): Value {
  const value = loadYaml(text, SOURCE);
  let room = YAML_SLACK + text.length;
  const weigh = (item: Value): void => {
    room -= typeof item === "string" ? item.length + 1 : 1;
    if (room < 0)
      throw new CommandError("the request's YAML aliases stand for too much; write the values out.");
    if (Array.isArray(item)) item.forEach(weigh);
    else if (isMapping(item)) Object.entries(item).flat().forEach(weigh);
  };
  weigh(value);
  return value;
}

/** A repeated name makes a list, and the fields that must be mappings are YAML. */
function readForm(text: string): Value {
  if (/^\s*[[{]/.test(text))
    throw new CommandError(
      "the request looks like JSON and says that it is a form; send Content-Type: application/json.",
    );
  const fields = new Map<string, Value[]>();
  for (const [name, given] of new URLSearchParams(text)) {
    const value = ["kwarg", "metadata", "executor_opts"].includes(name) ? readYaml(given) : given;
    append(fields, name, value);
  }
  const isList = (name: string, values: Value[]): boolean => values.length > 1 || name === "module_executors";
  return mapping(
    [...fields].map(([name, values]) => [name, isList(name, values) ? values : (values[0] ?? null)]),
  );
}
