// The pillar that is in effect, masked.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { may } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { ValueView } from "../ui/value.tsx";
import { followMinion, useDetails } from "./details.ts";
import { RefreshDialog } from "./refresh.tsx";
import type { RefreshResult } from "./refresh.tsx";

export function Pillar({ device }: { device: DeviceSummary }): VNode {
  const { id } = device;
  const query = useQuery((signal) => api.devicePillar(id, signal), [id], followMinion(id));
  const details = useDetails(device);
  // Not in the URL, since somebody may search for a secret.
  const [search, setSearch] = useState("");
  const [isAsking, setAsking] = useState(false);
  const [result, setResult] = useState<RefreshResult>();
  const whyNot =
    (details.data?.may_refresh === false && "It needs a rule for saltutil.refresh_pillar on this device.") ||
    (!may("pillar.diff") && "Seeing first what would change needs a rule for the runner pillar.diff.");
  const refreshed = query.data?.refreshed;
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search the pillar" value={search} onInput={setSearch} />
        <span class="grow muted small">
          {refreshed && (
            <>
              Last refreshed <Ago at={refreshed} />.
            </>
          )}
        </span>
        <Button icon="refresh" whyNot={whyNot} onClick={() => (setResult(undefined), setAsking(true))}>
          Refresh…
        </Button>
      </div>
      <div role="status" hidden={!result}>
        {result && <Note tone={result.tone}>{result.text}</Note>}
      </div>
      <Section
        title="In effect"
        actions={<span class="muted small">From the master, with secrets masked</span>}
      >
        <Loaded query={query} what="the pillar">
          {({ pillar, provisional }) =>
            pillar ? (
              <>
                {provisional && (
                  <Note tone="warn">
                    This serves only to log in. The rest needs grains that the device has not given yet.
                  </Note>
                )}
                <ValueView value={pillar} search={search} />
              </>
            ) : (
              <Message title="No pillar is in effect">
                Refresh shows what it would get, or why that fails.
              </Message>
            )
          }
        </Loaded>
      </Section>
      {isAsking && (
        <RefreshDialog
          device={device}
          onClose={() => setAsking(false)}
          onDone={(done) => (setResult(done), query.reload())}
        />
      )}
    </>
  );
}
