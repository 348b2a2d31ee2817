// What differs between the servers of one wire format.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "toolform";
import { z } from "zod";
import { chat } from "./support.mjs";

const count = { input: z.object({ shelf: z.string() }) };
const answer = z.object({ jars: z.int() });

test("what a target cannot do is an error before the request", () => {
  assert.throws(() => compile({ count }, "ollama").toolChoice("required"), /requires a call/);
  assert.throws(() => compile({}, "deepseek", { answer }), /json_object/);
  assert.throws(() => compile({ count }, "groq", { answer }), /beside tools/);
});

test("a turn moves between two Chat servers", () => {
  const [deepseek, mistral] = ["deepseek", "mistral"].map((target) => compile({ count }, target));
  const response = chat([["count", { shelf: "top" }]]);
  response.choices[0].message.reasoning_content = "Hm.";
  const turn = deepseek.calls(response).turn();

  assert.equal(deepseek.render(turn)[0].reasoning_content, "Hm.");
  const [said, result] = mistral.render(turn);
  assert.equal(said.reasoning_content, undefined);
  assert.equal(result.tool_call_id.length, 9);
});
