// Retakes docs/editor.png, or writes the picture to the path that is given.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, launchOptions, startEditor } from "./launch.mjs";

const object = (properties, required = []) => ({ type: "object", properties, required });

const guest = object(
  {
    name: { type: "string", description: "As on the booking" },
    age: { type: "integer", minimum: 0, maximum: 17, description: "Only for children" },
    allergies: { type: "array", items: { type: "string" } },
  },
  ["name"],
);
const booking = object(
  {
    restaurant_id: { type: "string", minLength: 1, description: "From search_restaurants" },
    time: { type: "string", pattern: "^\\d\\d:\\d\\d$", description: "Local time, such as 19:30" },
    seating: {
      type: ["string", "null"],
      enum: ["inside", "terrace", "bar", null],
      description: "Null means no preference",
    },
    guests: { type: "array", minItems: 1, maxItems: 12, items: guest, description: "Everyone at the table" },
    send_reminder: { type: "boolean", description: "A message two hours before" },
  },
  ["restaurant_id", "time", "guests"],
);
const description = "Books a table at a restaurant. Call it only after the guest has confirmed the time.";
const tools = ["search_restaurants", "book_table", "cancel_booking", "get_menu", "list_bookings"].map(
  (name) =>
    name === "book_table" ? { name, description, inputSchema: booking } : { name, inputSchema: object({}) },
);

const path = process.argv[2] ?? fileURLToPath(new URL("../../../../docs/editor.png", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "picture-"));
writeFileSync(join(cwd, "tools.json"), JSON.stringify({ tools }, null, 2));
const editor = await startEditor("tools.json", { cwd });
const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  await page.goto(editor.address);
  await page.getByRole("button", { name: "book_table" }).click();
  await page.locator("aside [aria-busy=false]").waitFor();
  await page.getByRole("region", { name: "anthropic-strict" }).getByRole("button").click();
  await page
    .getByLabel("Settings of guests[].age")
    .locator("..")
    .hover({ position: { x: 2, y: 2 } });
  await page.screenshot({ path });
} finally {
  await browser.close();
  await editor.stop();
  rmSync(cwd, { recursive: true });
}
