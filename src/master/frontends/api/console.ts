// Serves the web console's files. They hold no data: the console gets that from the API, as any client does.
import serveFiles from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { packagePath } from "../../../base/package.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "x-frame-options": "DENY",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
};

export async function addConsole(app: FastifyInstance): Promise<void> {
  const root = packagePath("dist", "console");
  app.addHook("onRequest", (_, reply, done) => (void reply.headers(HEADERS), done()));
  // An asset's name holds the hash of its content, so a browser may keep it.
  await app.register(serveFiles, {
    root: `${root}/assets`,
    prefix: "/app/assets/",
    preCompressed: true,
    immutable: true,
    maxAge: "365d",
    index: false,
  });
  // The page shows the view that its URL names.
  for (const path of ["/app", "/app/*"])
    app.get(path, { schema: { hide: true } }, (_, reply) =>
      reply.sendFile("index.html", root, { cacheControl: false }),
    );
}
