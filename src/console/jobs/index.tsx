import "./jobs.css";
import type { VNode } from "preact";
import { links } from "../app/links.ts";
import { NotFound, Page } from "../ui/page.tsx";
import { LiveEvents } from "./events.tsx";
import { PastJobs } from "./job-list.tsx";
import { JobView } from "./job.tsx";
import { RunForm } from "./run.tsx";

const TABS = [
  { part: "", label: "Past jobs", href: links.jobs(), View: PastJobs },
  { part: "run", label: "Run a function", href: links.run(), View: RunForm },
  { part: "events", label: "Live events", href: links.events(), View: LiveEvents },
];

export function JobsArea({ path: [first = "", ...rest] }: { path: string[] }): VNode {
  if (rest.length === 0 && /^\d{20}$/.test(first)) return <JobView key={first} jid={first} />;
  const tab = TABS.find(({ part }) => part === first);
  if (!tab || rest.length > 0) return <NotFound />;
  return (
    <Page title="Jobs" tabs={TABS.map((each) => ({ ...each, isCurrent: each === tab }))}>
      <tab.View />
    </Page>
  );
}
