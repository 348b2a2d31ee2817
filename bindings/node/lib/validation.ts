/** The last word of a schema's own library on a value that its JSON Schema has taken. */

import { invalid } from "./errors.js";
import { type Eventually, then } from "./eventually.js";
import { stringify } from "./json.js";
import { shieldingProto } from "./proto.js";
import { type Issue, judge, pathOf, type Result, type StandardSchema } from "./standard.js";

export interface Circumstances {
  /** Whether a key is called `__proto__`. */
  hasProto: boolean;
  mayWait: boolean;
  /** Asks the addon for the feedback on a list of problems. */
  refuse(problems: string): string;
}

/** The typed value in a box, since it may be a promise itself. It throws the feedback if there is none. */
export function validate(schema: StandardSchema, value: unknown, given: Circumstances): Eventually<{ value: unknown }> {
  const ask = (about: unknown) => judge(schema, about, given.mayWait);
  return then<Result, { value: unknown }>(given.hasProto ? shieldingProto(value, ask) : ask(value), (result) => {
    if (result.issues) throw invalid(JSON.parse(given.refuse(problems(result.issues))));
    return { value: result.value };
  });
}

const MOST_PROBLEMS = 20;

export function problems(issues: readonly Issue[]): string {
  // ArkType's list is of a class of its own, and `Array.from` leaves that behind.
  const first = Array.from(issues).slice(0, MOST_PROBLEMS);
  return stringify(first.map((issue) => ({ path: pathOf(issue), message: issue.message.toWellFormed() })));
}
