// The frame around every view: the bar, the state of the stream, and the login.
import "./app.css";
import type { FunctionComponent, VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../../base/errors.ts";
import { ChangesArea } from "../changes/index.tsx";
import { loginState, session } from "../data/session.ts";
import { DeviceArea } from "../device/index.tsx";
import { FleetArea } from "../fleet/index.tsx";
import { HistoryArea } from "../history/index.tsx";
import { JobsArea } from "../jobs/index.tsx";
import { TopologyArea } from "../topology/index.tsx";
import { Button } from "../ui/button.tsx";
import { NotFound, Page } from "../ui/page.tsx";
import { Message } from "../ui/states.tsx";
import { Toasts } from "../ui/toast.tsx";
import { LostBanner, TopBar } from "./bar.tsx";
import { pathParts } from "./location.ts";
import { Login } from "./login.tsx";

/** By the first part of the path. Each is given the other parts. */
const AREAS = new Map<string, FunctionComponent<{ path: string[] }>>([
  ["", FleetArea],
  ["devices", DeviceArea],
  ["changes", ChangesArea],
  ["history", HistoryArea],
  ["topology", TopologyArea],
  ["jobs", JobsArea],
]);

export function App(): VNode {
  const isIn = loginState.value === "in";
  return (
    <>
      {!isIn && <Login />}
      {session.value && (
        // Hidden and not removed, so that a form is as it was when the user has logged in again.
        <div class="frame" hidden={!isIn}>
          <a class="skip" href="#view" onClick={skipToView}>
            Skip to the content
          </a>
          <TopBar />
          <LostBanner />
          <View />
          <Toasts />
        </div>
      )}
    </>
  );
}

function skipToView(event: Event): void {
  event.preventDefault();
  document.getElementById("view")?.focus();
}

function View(): VNode {
  const [first = "", ...path] = pathParts.value;
  const Area = AREAS.get(first) ?? NotFound;
  const main = useRef<HTMLElement>(null);
  const [fault, clearFault] = useErrorBoundary((error) => reportError(error)) as [unknown, () => void];
  // The link that was followed may be gone, and the keyboard would start again from the top.
  const hasMoved = useRef(false);
  useLayoutEffect(() => {
    if (fault) clearFault();
    if (hasMoved.current && !main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
    hasMoved.current = true;
  }, [pathParts.value]);
  return (
    <main id="view" tabIndex={-1} ref={main}>
      {fault ? <Broken fault={fault} /> : <Area path={path} />}
    </main>
  );
}

function Broken({ fault }: { fault: unknown }): VNode {
  return (
    <Page title="This view has failed">
      <Message
        tone="bad"
        title={messageOf(fault)}
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        If the master has been upgraded, reloading fetches the console that goes with it.
      </Message>
    </Page>
  );
}
