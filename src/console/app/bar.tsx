// The bar at the top of every view, and the notice under it while the master cannot be heard.
import type { VNode } from "preact";
import { useAction } from "../data/action.ts";
import { reconnect, stream } from "../data/live.ts";
import { preference } from "../data/preference.ts";
import { logOut, userName } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Menu } from "../ui/menu.tsx";
import { Failure } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Choice } from "../ui/form.tsx";
import { clockTime } from "../ui/time.tsx";
import { links } from "./links.ts";
import { pathParts } from "./location.ts";

const SECTIONS = [
  { name: "Fleet", to: links.fleet(), holds: ["", "devices"] },
  { name: "Changes", to: links.plans(), holds: ["changes"] },
  { name: "History", to: links.history(), holds: ["history"] },
  { name: "Topology", to: links.topology(), holds: ["topology"] },
  { name: "Jobs", to: links.jobs(), holds: ["jobs"] },
];

const STREAM = {
  connecting: <Status tone="busy">Connecting</Status>,
  live: <Status tone="good">Live</Status>,
  lost: <Status tone="bad">Not live</Status>,
};

const theme = preference("theme", "auto");
theme.subscribe((chosen) => (document.documentElement.dataset.theme = chosen));

export function Brand(): VNode {
  return (
    <span class="brand">
      <Icon name="waves" />
      Brine
    </span>
  );
}

export function TopBar(): VNode {
  const [first = ""] = pathParts.value;
  const leaving = useAction(logOut);
  return (
    <header class="bar">
      <Brand />
      <nav aria-label="Sections">
        {SECTIONS.map(({ name, to, holds }) => (
          <a href={to} aria-current={holds.includes(first) ? "page" : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <span class="bar-stream" role="status">
        {STREAM[stream.value.state]}
      </span>
      <Menu label={userName.value} icon="user" kind="quiet">
        <Choice
          label="Theme"
          value={theme.value}
          options={{ auto: "Auto", light: "Light", dark: "Dark" }}
          onChange={(chosen) => (theme.value = chosen)}
        />
        <Button action={leaving}>Log out</Button>
        <Failure error={leaving.error} />
      </Menu>
    </header>
  );
}

export function LostBanner(): VNode | null {
  const { state, since } = stream.value;
  if (state !== "lost") return null;
  return (
    <div class="lost" role="alert">
      <Icon name="warn" />
      <p>
        <strong>The connection to the master was lost at {clockTime(since)}.</strong> What you see may be out
        of date. The console is reconnecting, and will catch up by itself.
      </p>
      <Button onClick={reconnect}>Try now</Button>
    </div>
  );
}
