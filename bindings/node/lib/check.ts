/** Says how tools fare with each target. */

import type { Definitions, Listing } from "./definition.js";
import { attempt } from "./errors.js";
import { stringify } from "./json.js";
import { addon } from "./native.js";
import { type Note, note } from "./records.js";
import { Sources, type Target, targetRequest } from "./sources.js";

export type Verdict = "as-written" | "rewritten" | "loses-strict" | "doubtful" | "refused" | "unusable";

/** A note, with the targets that it concerns and what to do about it. */
export interface Finding extends Note {
  help: string;
  /** With none, it holds whatever the target. */
  targets: string[];
}

export interface Report {
  /** Whether nothing is an error. */
  ok: boolean;
  /** Each tool, with its verdicts by the target's name. */
  tools: { name: string; verdicts: Record<string, Verdict>; findings: Finding[] }[];
  errors: Finding[];
  warnings: Finding[];
}

type Group = "main" | "all";

export interface CheckOptions {
  /** `"main"`, the default, is a list that new targets do not join. `"all"` is every built-in one. */
  targets?: Group | readonly (Target | Group)[];
  /** Ask whether the provider takes the schemas unchanged, and not whether they work through toolform. */
  asIs?: boolean;
  hide?: readonly string[];
}

interface Checked {
  name: string;
  outcomes: { target: string; verdict: Verdict }[];
  findings: Finding[];
}

function members(chosen: Target | Group): Target[] {
  return typeof chosen === "string" ? JSON.parse(attempt(() => addon().targets(chosen))) : [chosen];
}

/** Checks tools that go into one request, against targets and for slips. One that cannot be used is a finding. */
export function check<Inputs>(tools: Listing | Definitions<Inputs>, options: CheckOptions = {}): Report {
  const { targets: chosen = "main", asIs = false, hide } = options;
  const targets = [chosen].flat().flatMap(members);
  const sources = new Sources(tools);
  const ask = () => addon().check(sources.request({ hide }), stringify(targets.map(targetRequest)), asIs);
  const checked: Checked[] = sources.isAllUnusable() ? [] : JSON.parse(attempt(ask));

  const reports = checked.map(({ name, outcomes, findings }) => ({
    name,
    verdicts: Object.fromEntries(outcomes.map(({ target, verdict }) => [target, verdict])),
    findings: findings.map((each) => ({ ...note(name, each), help: each.help, targets: each.targets })),
  }));
  const names = checked[0]?.outcomes.map(({ target }) => target) ?? targets.map(String);
  for (const each of sources.unusable.flatMap((error) => error.errors)) {
    const verdicts = Object.fromEntries(names.map((name) => [name, "unusable" as const]));
    reports.push({ name: each.tool, verdicts, findings: [{ ...each, help: "", targets: [] }] });
  }
  const of = (severity: string) => reports.flatMap((tool) => tool.findings).filter((it) => it.severity === severity);
  return { ok: of("error").length === 0, tools: reports, errors: of("error"), warnings: of("warning") };
}
