import assert from "node:assert/strict";
import { JobStarts } from "../../src/link/tls/job-starts.ts";
import { until } from "../support/wait.ts";

const ids = Array.from({ length: 250 }, (_, at) => `r${at}`);

describe("starting a job on many minions", () => {
  it("starts some at once, and each of the rest once, in order", async () => {
    const started = [];
    new JobStarts().begin(ids, (id) => started.push(id));
    assert.ok(started.length > 0 && started.length < ids.length);
    await until("every start", () => started.length >= ids.length);
    assert.deepEqual(started, ids);
  });

  it("lets no job pass the one before it", async () => {
    const [starts, started] = [new JobStarts(), []];
    starts.begin(ids, (id) => started.push(`first ${id}`));
    starts.begin([ids.at(-1)], (id) => started.push(`second ${id}`));
    await new Promise(setImmediate);
    assert.deepEqual(started, [...ids.map((id) => `first ${id}`), `second ${ids.at(-1)}`]);
  });
});
