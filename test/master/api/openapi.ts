import assert from "node:assert/strict";
import { Validator as SchemaValidator } from "@cfworker/json-schema";
import { Validator as DocumentValidator } from "@seriousme/openapi-schema-validator";
import { as, http, PASSWORD } from "../../support/api.ts";

export function openApiTests(site) {
  let admin, document;
  before(async () => {
    admin = await as(site, "admin");
    document = (await http(site, "/openapi.json")).body;
  });

  const ping = { tgt: "r1", fun: "test.ping" };
  const login = { username: "admin", password: PASSWORD, eauth: "brine" };
  const operations = () =>
    Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method} ${path}`),
    );
  const errorsIn = (value, { content }) =>
    new SchemaValidator(
      { allOf: [content["application/json"].schema], components: document.components },
      "2020-12",
    ).validate(value).errors;

  /** A request and a reply for each route that answers in JSON. */
  async function exchanges() {
    const { jid } = await admin.result({ ...ping, client: "local_async" });
    return [
      ["get /"],
      ["get /openapi.json"],
      ["get /login"],
      ["post /login", { body: { ...login, token_expire: 60 } }],
      ["post /token", { body: login }],
      ["post /logout", { token: (await as(site, "admin")).token }],
      ["post /", { body: { ...ping, client: "local", full_return: true } }],
      [
        "post /",
        {
          body: [
            { ...ping, client: "local_batch", batch: 1 },
            { ...ping, client: "local_batch", batch: "50%" },
          ],
        },
      ],
      [
        "post /",
        {
          body: [
            { ...ping, client: "local_subset" },
            { client: "wheel", fun: "key.list", match: "pre" },
          ],
        },
      ],
      ["post /run", { body: [{ client: "runner", fun: "manage.up", ...login }] }],
      ["get /minions"],
      ["get /minions/{id}", { path: "/minions/r1" }],
      ["post /minions", { body: [ping, { ...ping, tgt: "nobody" }] }],
      ["get /session"],
      ["get /jobs/page"],
      ["post /match", { body: ping }],
      ["post /functions", { body: ping }],
      ["post /functions/start", { body: { ids: ["r1"], fun: "test.ping", mode: "read" } }],
      ["post /jobs/{jid}/progress", { path: `/jobs/${jid}/progress`, body: {} }],
      ["get /jobs"],
      ["get /jobs/{jid}", { path: `/jobs/${jid}` }],
      ["get /devices", { path: "/devices?grain=os" }],
      ["get /devices/{id}", { path: "/devices/r1" }],
      ["get /devices/{id}/pillar", { path: "/devices/r1/pillar" }],
      ["get /devices/{id}/readings/{fun}", { path: "/devices/r1/readings/net.facts" }],
      ["get /keys"],
      ["get /keys/{id}", { path: "/keys/r1" }],
    ];
  }

  it("is valid OpenAPI 3.1", async () => {
    const validator = new DocumentValidator();
    assert.deepEqual(await validator.validate(structuredClone(document)), { valid: true });
    assert.equal(validator.version, "3.1");
  });

  it("lists every route, and real requests and replies fit it", async () => {
    const tried = new Set(["get /events"]);
    for (const [route, { body, path, token = admin.token } = {}] of await exchanges()) {
      const [method, template] = route.split(" ");
      const { requestBody, responses } = document.paths[template][method];
      if (body) assert.deepEqual(errorsIn(body, requestBody), [], route);
      const reply = await http(site, path ?? template, { body, token, method: method.toUpperCase() });
      assert.ok(reply.status in responses, `${route}: ${reply.text}`);
      assert.deepEqual(errorsIn(reply.body, responses[reply.status]), [], route);
      tried.add(route);
    }
    assert.deepEqual(operations().sort(), [...tried].sort());
    assert.deepEqual(Object.keys(document.paths["/events"].get.responses[200].content), [
      "text/event-stream",
    ]);
  });

  it("refuses the commands that the master refuses, and describes the refusal", async () => {
    const { requestBody, responses } = document.paths["/"].post;
    for (const fields of [
      { client: "ssh" },
      { batch: 1 },
      { tgt_type: "range" },
      { client: "local_batch", batch: 0 },
    ]) {
      const command = { ...ping, client: "local", ...fields };
      const { status, body } = await admin.post(command);
      assert.equal(status, 400);
      assert.notDeepEqual(errorsIn(command, requestBody), []);
      assert.deepEqual(errorsIn(body, responses.default), []);
    }
  });
}
