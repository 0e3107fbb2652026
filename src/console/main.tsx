import "./styles/tokens.css";
import "./styles/base.css";
import { render } from "preact";
import { App } from "./app/app.tsx";
import { followLinks } from "./app/location.ts";
import { followMaster } from "./data/live.ts";
import { checkSession } from "./data/session.ts";

followLinks();
followMaster();
void checkSession();
render(<App />, document.body);
