// The choices of a cabling file and of a field to group by.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { go } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { may } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextField } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";
import { topologyHref } from "./choice.ts";
import { fieldName } from "./network.ts";
import { chooseCabling, chosenCabling, NONE } from "./source.ts";

const LIKELY_FILE = /(cabl|wiring|patch|links|topolog).*\.(csv|xlsx|ya?ml|json)$/i;
const MAX_OFFERED = 6;

export function GroupSelect({ fields, field }: { fields: string[]; field: string | null }): VNode {
  const all = [...new Set([...fields, ...(field ? [field] : [])])];
  const labels = all.map((each): [string, string] => [
    each,
    `${fieldName(each)} (${each.startsWith("pillar:") ? "pillar" : "grain"})`,
  ]);
  return (
    <Select
      label="Group by"
      value={field ?? NONE}
      options={{ [NONE]: "Nothing", ...Object.fromEntries(labels) }}
      onChange={(by) => go(topologyHref({ by }))}
    />
  );
}

export function CablingMenu({ file }: { file?: string }): VNode {
  const [text, setText] = useState(file ?? "");
  const [isWanted, setWanted] = useState(false);
  // Only once the menu is opened, since a master may serve many files.
  const files = useQuery(
    async (signal) =>
      isWanted && may("fileserver.file_list") ? api.runner<string[]>("fileserver.file_list", { signal }) : [],
    [isWanted],
  );
  const likely = (files.data ?? []).filter((path) => LIKELY_FILE.test(path)).map((path) => `salt://${path}`);
  const check = (): void => chooseCabling(text.trim().replace(/^(?!salt:\/\/)\/*/, "salt://"));
  return (
    <div onClick={() => setWanted(true)}>
      <Menu label="Cabling file">
        <Form action={{ run: check }}>
          <TextField
            label="File"
            value={text}
            onInput={setText}
            placeholder="salt://cabling.csv"
            hint="CSV, xlsx or YAML, with the cables that should be there."
            isCode
            required
          />
          <Button type="submit">Check against it</Button>
        </Form>
        {likely
          .filter((each) => each !== file)
          .slice(0, MAX_OFFERED)
          .map((each) => (
            <a
              class="mono"
              href={topologyHref({ cabling: each })}
              onClick={(event) => (event.preventDefault(), chooseCabling(each))}
            >
              {each}
            </a>
          ))}
        {chosenCabling() && (
          <Button kind="quiet" onClick={() => chooseCabling("")}>
            Use the master's default
          </Button>
        )}
        {file && (
          <Button kind="quiet" onClick={() => chooseCabling(NONE)}>
            Check nothing
          </Button>
        )}
      </Menu>
    </div>
  );
}
