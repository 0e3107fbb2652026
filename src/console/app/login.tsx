// The login. It stands in for whichever view the URL names, so that view follows it.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../../client/transport.ts";
import { useAction } from "../data/action.ts";
import { api } from "../data/api.ts";
import { preference } from "../data/preference.ts";
import { logIn, loginState, session } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextField } from "../ui/form.tsx";
import { Loading, Message, Note } from "../ui/states.tsx";
import { Brand } from "./bar.tsx";

const lastMethod = preference("eauth");

export function Login(): VNode {
  return (
    <main class="login">
      <h1>
        <Brand />
      </h1>
      {loginState.value === "out" ? (
        <LoginForm />
      ) : loginState.value === "checking" ? (
        <Loading what="your login" />
      ) : (
        <Message tone="bad" title="The master does not answer">
          Check that brine-master is running. This page keeps trying.
        </Message>
      )}
    </main>
  );
}

function LoginForm(): VNode {
  const [username, setUsername] = useState(session.value?.user ?? "");
  const [password, setPassword] = useState("");
  const [methods, setMethods] = useState<string[]>([]);
  const card = useRef<HTMLDivElement>(null);
  const eauth = methods.includes(lastMethod.value) ? lastMethod.value : methods[0];
  const entering = useAction(() => logIn({ username, password, eauth }));
  const { error } = entering;
  // Again after a failure, since the master may have been away the first time.
  useEffect(() => void api.loginMethods().then(setMethods, () => {}), [error]);
  useEffect(() => card.current?.querySelectorAll("input")[username ? 1 : 0]?.focus(), []);
  const isWrong = error instanceof ApiError && error.status === 401;
  return (
    <div class="card" ref={card}>
      <Form action={entering}>
        {session.value && <Note>Your login has ended. Log in to go on where you were.</Note>}
        <TextField
          label="User name"
          value={username}
          onInput={setUsername}
          autocomplete="username"
          required
        />
        <TextField
          label="Password"
          type="password"
          value={password}
          onInput={setPassword}
          autocomplete="current-password"
          required
        />
        {methods.length > 1 && (
          <Select
            label="Log in with"
            value={eauth ?? ""}
            options={methods}
            onChange={(name) => (lastMethod.value = name)}
          />
        )}
        {error && (
          <Note tone="bad">
            {isWrong ? "That name and password were not accepted. Check both." : error.message}
          </Note>
        )}
        <Button kind="primary" type="submit" isBusy={entering.isRunning}>
          Log in
        </Button>
      </Form>
    </div>
  );
}
