// Pins what is inferred. It is compiled against the built declarations, and never run.
import type Anthropic from "@anthropic-ai/sdk";
import { type } from "arktype";
import type OpenAI from "openai";
import { compile, type InvalidCall, type Json, type JsonObject, listed, tool } from "toolform";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** `is<T>()(value, true)` compiles only if the type of `value` is exactly `T`. */
declare function is<Expected>(): <Actual>(value: Actual, proof: Same<Expected, Actual>) => void;

type Restock = { jars: Record<string, number>; shelf: string; on: Date };
const input = z.object({
  jars: z.record(z.string(), z.int()),
  shelf: z.string().default("top"),
  on: z.iso.date().transform((text) => new Date(text)),
});

const apart = tool({ input: type({ city: "string" }), execute: (args) => is<{ city: string }>()(args, true) });

const tools = compile(
  {
    restock: {
      input,
      execute(args, { signal }) {
        is<Restock>()(args, true);
        is<AbortSignal>()(signal, true);
      },
    },
    weather: apart,
    plain: { input: { type: "object" }, execute: (args) => is<JsonObject>()(args, true) },
    now: { execute: () => new Date() },
    wiki: listed([], (args) => is<JsonObject>()(args, true)),
  },
  "openai-responses-strict",
  { answer: z.array(z.boolean()) },
);

is<Restock>()(tools.decode("restock", "").value, true);
is<Restock>()((await tools.decodeAsync("restock", "")).value, true);
is<JsonObject>()(tools.decode("wiki_search", "").value, true);
const decoded = tools.decode(String(), "");
if (decoded.name === "weather") is<{ city: string }>()(decoded.value, true);

declare const openai: OpenAI;
const calls = tools.calls(
  await openai.responses.create({ model: "m", input: [tools.userMessage("")], tools: tools.declarations }),
);
for (const call of calls) {
  if (call.name === "restock") is<Restock>()(call.arguments, true);
  const bound = call.bind({});
  if (bound.name === "restock") is<Restock>()(bound.arguments, true);
  if (call.error) {
    is<InvalidCall>()(call.error, true);
  } else {
    is<"restock" | "weather" | "plain" | "now" | `wiki_${string}`>()(call.name, true);
    if (call.name === "weather") is<{ city: string }>()(call.arguments, true);
    // @ts-expect-error: only one of the tools has it
    call.arguments.jars;
  }
}
is<boolean[]>()(await calls.answer(), true);
await calls.run({ approve: (call) => call.name !== "restock" || call.arguments.shelf === "top" });

declare const anthropic: Anthropic;
const stream = tools.stream(
  anthropic.messages.stream({ model: "m", max_tokens: 1, messages: [], tools: tools.declarations }),
);
for await (const event of stream) if (event.type === "text") is<string>()(event.text, true);

for (const call of tools.select(["restock"]).calls("")) if (!call.error) is<Restock>()(call.arguments, true);
// @ts-expect-error: there is no such tool
tools.toolChoice({ tool: "restok" });
// @ts-expect-error: the handler wants other arguments
compile({ restock: { input, execute: (args: { city: string }) => args } }, "anthropic");
// @ts-expect-error: the schema belongs under `input`
compile({ restock: { inputSchema: input } }, "anthropic");

const untyped = compile([{ name: "now" }], "anthropic");
is<JsonObject>()(untyped.decode("now", "").value, true);
is<Json>()(await untyped.calls("").answer(), true);
