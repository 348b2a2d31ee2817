#!/usr/bin/env node
/** The `toolform` command. It runs in this process, so no signal or exit status needs passing on. */

import { messageOf } from "./errors.js";
import { addon } from "./native.js";

// Node's own handlers would raise each signal again, under the command's. Removing the last listener
// leaves the system's default in their place.
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => {}).removeAllListeners(signal);
}

try {
  process.exitCode = addon().main(["toolform", ...process.argv.slice(2)]);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
}
