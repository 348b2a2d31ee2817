// Times the rest of an agent's work through the npm package, and prints microseconds as JSON.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { check, compile, diff } from "../../bindings/node/dist/index.js";
import { microseconds } from "./timing.mjs";

/** @param {string} size */
function measure(size) {
  const inputs = JSON.parse(readFileSync(`${process.argv[2]}/${size}.tasks.json`, "utf8"));
  const [tools, other] = [compile([inputs.tool], "anthropic"), compile([inputs.tool], "openai-chat-strict")];
  const [call] = tools.calls(inputs.body);
  const turns = Array.from({ length: inputs.turns }, () => {
    const calls = tools.calls(inputs.body);
    return calls.turn(calls.map((each) => each.reply(inputs.reply)));
  });
  /** @param {string[]} events */
  const following = (events) => {
    const chunks = events.map((event) => Buffer.from(event));
    return () => {
      const stream = tools.stream();
      for (const chunk of chunks) {
        stream.push(chunk);
        stream.partial(0);
      }
      return stream.partial(0);
    };
  };
  assert.ok(!call.reply(inputs.rows).isError);
  return {
    result: microseconds(() => tools.messages([call.reply(inputs.rows)])),
    history: microseconds(() => turns.flatMap((turn) => tools.render(turn))),
    "moved history": microseconds(() => turns.flatMap((turn) => other.render(turn))),
    "partial rows": microseconds(following(inputs.streams.rows)),
    "partial text": microseconds(following(inputs.streams.text)),
    feedback: microseconds(() => tools.call("c", "tool", inputs.spoiled).error.message),
    diff: microseconds(() => diff([inputs.old], [inputs.new]).changes.length === 1),
    check: microseconds(() => check([inputs.old])),
  };
}

console.log(JSON.stringify({ small: measure("small"), large: measure("large") }));
