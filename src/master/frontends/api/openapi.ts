// Describes routes to @fastify/swagger, which makes the OpenAPI document from them.
import swagger from "@fastify/swagger";
import type { FastifyInstance, FastifySchema } from "fastify";
import { packageVersion } from "../../../base/package.ts";
import { object } from "../../../base/schema/index.ts";
import type { Schema, Spec, Specs } from "../../../base/schema/index.ts";
import { jsonSchema } from "../../../base/schema/json-schema.ts";
import { MEDIA_TYPES } from "./formats.ts";
import { command, credentials, formJob, jobMinions, localJob, matchQuery, MAX_COMMANDS } from "./lowstate.ts";

const SHARED = {
  Command: command,
  Credentials: credentials,
  FormJob: formJob,
  Job: localJob,
  JobMinions: jobMinions,
  Match: matchQuery,
  Refusal: object({ status: "integer", return: "text", denied: "boolean?" }),
};

/** Other keys are allowed, so that a reply can gain some. */
export const shape = (specs: Specs): Schema => object(specs, { otherKeys: "keep" });
export const OPEN = { isOpen: true };

export type WithQuery = { Querystring: Record<string, string | string[] | undefined> };

interface OperationOptions {
  /** It needs no token. */
  isOpen?: boolean;
  /** A command, a job or a match may also come as a list of them. */
  body?: Exclude<keyof typeof SHARED, "Refusal">;
  bodyLimit?: number;
  query?: Specs;
  status?: number;
  /** The reply's media type, if it is not JSON or YAML. */
  type?: string;
}

export async function addOpenApi(app: FastifyInstance): Promise<void> {
  // `readFields` checks a body against the same schemas, but only after the token. `respond` writes the replies.
  app.setValidatorCompiler(() => () => true).setSerializerCompiler(() => String);
  for (const [$id, schema] of Object.entries(SHARED)) app.addSchema({ $id, ...jsonSchema(schema) });
  await app.register(swagger, {
    refResolver: { buildLocalReference: ({ $id }) => $id as string },
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "Brine",
        version: packageVersion(),
        description: "Compatible with salt-api's rest_cherrypy.",
      },
      security: [{ token: [] }, { cookie: [] }],
      components: {
        securitySchemes: {
          token: { type: "apiKey", in: "header", name: "X-Auth-Token" },
          cookie: { type: "apiKey", in: "cookie", name: "session_id" },
        },
      },
    },
  });
}

/** A route's options for Fastify. */
export function operation(
  operationId: string,
  summary: string,
  reply: Spec,
  { isOpen, body, bodyLimit, query, status = 200, type }: OperationOptions = {},
): { schema: FastifySchema; bodyLimit?: number } {
  const one = { $ref: `${body}#` };
  const several = { type: "array", items: one, minItems: 1, maxItems: MAX_COMMANDS };
  const done = type ? { content: { [type]: { schema: jsonSchema(reply) } } } : jsonSchema(reply);
  const schema = {
    operationId,
    summary,
    consumes: MEDIA_TYPES,
    produces: ["application/json", "application/x-yaml"],
    ...(isOpen && { security: [] }),
    ...(body && { body: ["Command", "Job", "Match"].includes(body) ? { oneOf: [one, several] } : one }),
    ...(query && { querystring: jsonSchema(object(query)) }),
    response: {
      [status]: { description: "Done. A function's own failure is in its result.", ...done },
      default: { description: "Refused.", $ref: "Refusal#" },
    },
  };
  return { schema, bodyLimit };
}
