// The fleet: what needs attention, and then every device.
import "./fleet.css";
import type { VNode } from "preact";
import { useDevices } from "../data/devices.ts";
import { userName } from "../data/session.ts";
import { Page } from "../ui/page.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { Attention } from "./attention.tsx";
import { useColumns } from "./columns.tsx";
import { DeviceTable } from "./device-table.tsx";

export function FleetArea(_: { path: string[] }): VNode {
  const chosen = useColumns();
  const query = useDevices({ grains: chosen.grains });
  return (
    <Page title="Fleet">
      <Loaded query={query} what="the devices">
        {(fleet) => (
          <div class="fleet stack">
            <Attention fleet={fleet} />
            {fleet.devices.length > 0 ? (
              <DeviceTable fleet={fleet} chosen={chosen} />
            ) : (
              <div class="card">
                <Message title={`${userName.value} has no devices yet`}>
                  A device is listed once its proxy has started and its key is accepted, if a rule under{" "}
                  <code>external_auth</code> gives you a function on it.
                </Message>
              </div>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
