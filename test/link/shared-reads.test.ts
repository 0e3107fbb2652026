import assert from "node:assert/strict";
import { askTogether } from "../../src/link/tls/shared-reads.ts";
import { until } from "../support/wait.ts";

describe("file requests of one process's minions", () => {
  it("are one request only for the same question on the same link", async () => {
    const [link, other] = [{}, {}];
    let sent = 0;
    const ask = (on, question) => askTogether(on, question, () => Promise.resolve(++sent));
    const answers = [ask(link, "a"), ask(link, "a"), ask(link, "b"), ask(other, "a")];
    assert.deepEqual(await Promise.all(answers), [1, 1, 2, 3]);
  });

  it("never get the answer to a request that had been sent already", async () => {
    const link = {};
    let answer;
    const first = askTogether(link, "a", () => new Promise((resolve) => (answer = resolve)));
    await until("the request", () => answer);
    const second = askTogether(link, "a", () => Promise.resolve("edited"));
    answer("old");
    assert.deepEqual([await first, await second], ["old", "edited"]);
  });

  it("do not fail for another minion's refusal", async () => {
    const link = {};
    const refused = askTogether(link, "a", () => Promise.reject(new Error("its key is gone")));
    const joined = askTogether(link, "a", () => Promise.resolve("text"));
    await assert.rejects(refused, /key is gone/);
    assert.equal(await joined, "text");
  });
});
