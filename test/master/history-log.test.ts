import assert from "node:assert/strict";
import { compare } from "../../src/master/workflows/history/compare.ts";
import { changeLog } from "../../src/master/workflows/history/log.ts";
import { search } from "../../src/master/workflows/history/search.ts";
import { configOf, useHistory } from "../support/history.ts";

const gone = new AbortController().signal;
const logOf = async (records, query = {}) =>
  changeLog(records, await records.ranges(), {
    since: 0,
    until: Infinity,
    rules: "today",
    gone,
    limit: 100,
    ...query,
  });
const by = (user, more) => ({ heading: { line: `! ${user} ${Math.random()}`, user }, ...more });

describe("the log of changes", () => {
  const history = useHistory();

  it("makes one entry of the same lines by one user, unless there was a long pause", async () => {
    const { save, records } = history.open();
    for (const id of ["r1", "r2", "r3", "r4", "r5"]) await save(id, configOf(`hostname ${id}`), { age: 9e6 });
    await save("r5", configOf("hostname r5", "ntp 1"), by("bo", { age: 3e6 }));
    await save("r1", configOf("hostname r1", "ntp 1"), by("bo", { age: 4000 }));
    await save("r2", configOf("hostname r2", "ntp 1"), by("bo", { age: 3000 }));
    await save("r3", configOf("hostname r3", "ntp 2"), by("bo", { age: 2000 }));
    await save("r4", configOf("hostname r4", "ntp 1"), by("cy"));
    const { changes } = await logOf(records);
    assert.deepEqual(
      changes.map(({ user, devices, added }) => [user, devices, added]),
      [
        ["cy", 1, 1],
        ["bo", 1, 1],
        ["bo", 2, 2],
        ["bo", 1, 1],
        [null, 5, null],
      ],
    );
    const cut = await logOf(records, { user: "bo", limit: 1 });
    assert.deepEqual([cut.changes.length, cut.total, cut.users], [1, 3, ["bo", "cy"]]);
  });

  it("makes one entry of a job whose lines differ by device, and counts versions stored without counts", async () => {
    const { save, records } = history.open();
    const change = { id: "c", jobs: [{ jid: "1", user: "ann" }], follows: 1, hasOwn: true, age: 0 };
    for (const id of ["r1", "r2"]) {
      await save(id, configOf("old"));
      await save(id, configOf(`hostname ${id}`), { change });
    }
    await records.put("r1", { ...(await records.version("r1", 2)), summary: undefined });
    const [{ jid, devices, added, removed, diffs }] = (await logOf(records)).changes;
    assert.deepEqual([jid, devices, added, removed, diffs.length], ["1", 2, 2, 2, 2]);
  });

  it("compares the secrets of two devices only for a user who may see them", async () => {
    const { save, records } = history.open();
    for (const id of ["r1", "r2"])
      await save(id, configOf(`key XYZZY${id}`), { masked: [[0, "key ********"]] });
    const between = (mayCompareSecrets) =>
      compare(
        records,
        { minion: "r1", version: 1 },
        { minion: "r2", version: 1 },
        { rules: "today", mayCompareSecrets },
      );
    assert.deepEqual((await between(true)).edits, [{ at: 0, added: 1, removed: ["key ********"] }]);
    const { edits, exact } = await between(false);
    assert.deepEqual([edits, exact], [[], false]);
  });

  it("stops a search after its limit, and says where each match is", async () => {
    const { save, records } = history.open();
    await save("r1", configOf("a b a", "a", "a", "a"));
    const query = { pattern: "a*", regex: true, marks: true, limit: 1, rules: "today", gone };
    const rows = await search(records, await records.ranges(), query);
    assert.deepEqual(
      rows.map(({ marks }) => marks.join(" ")),
      ["0,1 4,5", "0,1"],
    );
  });
});
