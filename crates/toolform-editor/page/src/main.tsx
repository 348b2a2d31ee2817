import { render } from "preact";
import { ignoreRepeatedClicks } from "./clicks";
import { App } from "./components/App";
import { messageOf } from "./hooks";
import { Session } from "./session";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/rows.css";
import "./styles/panel.css";
import "./styles/dialog.css";
import "./styles/code.css";

function show(session: Session) {
  document.title = `${session.store.opened.path} · toolform`;
  render(<App key={session.id} session={session} onReplace={show} />, document.body);
}

ignoreRepeatedClicks();
try {
  show(await Session.open());
} catch (error) {
  render(
    <main class="empty">
      <h1>The file cannot be opened</h1>
      <p>{messageOf(error)}</p>
      <p>Correct that, and reload this page.</p>
    </main>,
    document.body,
  );
}
