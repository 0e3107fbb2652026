import type { VNode } from "preact";
import { links } from "../app/links.ts";
import { LinkButton } from "../ui/button.tsx";
import { Message } from "../ui/states.tsx";

export function NotKept({ id, version }: { id: string; version: string | number }): VNode {
  return (
    <Message
      title={`Version ${version} of ${id} is not kept`}
      action={<LinkButton href={links.versions(id)}>See those that are</LinkButton>}
    >
      The master keeps only as many versions as its setting <code>keep_backups</code> says. If it has a git
      mirror, older ones are there.
    </Message>
  );
}
