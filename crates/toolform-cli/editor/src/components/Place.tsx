import type { Located, Tool } from "../api";
import { rowName } from "../rows";

interface Props {
  tool: Tool;
  found: Located;
  onReveal: (found: Located) => void;
}

function describe(tool: Tool, { part, spot }: Located): string {
  if (part === "tool") return "tool";
  const schema = tool[part];
  let within = "";
  if (schema?.mode === "manual" && spot?.row) within = rowName(schema.root, spot.row);
  if (schema?.mode === "json" && spot?.text) {
    within = `line ${schema.text.slice(0, spot.text.start).split("\n").length}`;
  }
  return part === "input" ? within || part : `${part} ${within}`.trim();
}

/** A link to the row or the line that something was found at. */
export function Place({ tool, found, onReveal }: Props) {
  const name = describe(tool, found);
  return (
    <button type="button" class="place" aria-label={`Go to ${name}`} onClick={() => onReveal(found)}>
      {name}
    </button>
  );
}
