/** The package's errors. */

import { type Note, note, type Problem } from "./records.js";

/** Tools cannot be used, or were asked for and do not exist. */
export class CompileError extends Error {
  override readonly name = "CompileError";

  constructor(
    message: string,
    /** One for each such tool. */
    readonly errors: Note[] = [],
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A call must not run, or a result or an answer is refused. The message is feedback for the model. */
export class InvalidCall extends Error {
  override readonly name = "InvalidCall";

  constructor(
    message: string,
    /**
     * Such as `invalid`, `syntax`, `cut-off`, `refused` or `unknown-tool`. With `binding`, the fault is the
     * application's: the message says no more than that, and `problems` or `cause` say why.
     */
    readonly kind: string = "invalid",
    readonly problems: Problem[] = [],
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A response holds no turn of the model's. */
export class ResponseError extends Error {
  override readonly name = "ResponseError";

  constructor(
    message: string,
    readonly kind: "provider" | "pending" | "unreadable",
    /** The provider's name or number for its error. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Throw it in `execute` to fail the call with a message that the model may read. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

export interface Invalid {
  message: string;
  kind: string;
  problems: Problem[];
}

type Described =
  | ({ error: "invalid" } & Invalid)
  | { error: "compile"; message: string; errors: (Note & { name: string })[] }
  | { error: "response"; message: string; kind: ResponseError["kind"]; code: string | null }
  | { error: "usage"; message: string };

export function invalid({ message, kind, problems }: Invalid, options?: ErrorOptions): InvalidCall {
  return new InvalidCall(message, kind, problems, options);
}

/** The package's own error for one that the addon threw. */
export function fromAddon(thrown: unknown): unknown {
  if (!messageOf(thrown).startsWith('{"error":')) {
    return thrown;
  }
  const error: Described = JSON.parse(messageOf(thrown));
  switch (error.error) {
    case "invalid":
      return invalid(error);
    case "compile":
      return new CompileError(
        error.message,
        error.errors.map((each) => note(each.name, each)),
      );
    case "response":
      return new ResponseError(error.message, error.kind, error.code ?? undefined);
    case "usage":
      return new TypeError(error.message);
  }
}

/** Calls the addon. */
export function attempt<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw fromAddon(thrown);
  }
}

/** The error for a tool that has no JSON Schema. */
export function unusable(tool: string, message: string, options?: ErrorOptions): CompileError {
  const notes: Note[] = [{ tool, rule: "invalid-tool", severity: "error", part: "tool", pointer: "", message }];
  return new CompileError(`${tool ? JSON.stringify(tool) : "a tool"} cannot be used: ${message}`, notes, options);
}

/** The error for a call that fails through no fault of the model's. */
export function unbound(cause: unknown): InvalidCall {
  const message = "The call could not run, for a reason that lies with the application.";
  return new InvalidCall(message, "binding", [], { cause });
}

/** It does not ask `instanceof`, which fails for an error from another realm, as under Jest. */
export function messageOf(thrown: unknown): string {
  return String((thrown as Partial<Error> | undefined)?.message ?? thrown);
}
