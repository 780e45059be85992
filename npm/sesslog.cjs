#!/usr/bin/env node
// @ts-check
// The command that npm puts on PATH: it runs this platform's binary. Hooks never come here, since
// Node is slow to start. They run `bin/sesslog`, which chooses the binary in the same way.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const isWindows = process.platform === "win32";
/** As `uname -s` and `uname -m` give it. */
const platform = `${os.type()}-${os.machine()}`;
const binary = isWindows
  ? path.join(__dirname, "bin", "sesslog.exe")
  : path.join(__dirname, "native", platform, "sesslog");

/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`error: ${reason}`);
  process.exit(1);
}

if (!fs.existsSync(binary)) {
  fail(
    `this package has no sesslog binary for ${platform}; ` +
      "build one with `cargo install --locked --path .` in a checkout",
  );
}

// Listening comes first, or an early signal would end this process and leave the binary running.
for (const signal of STOP_SIGNALS) {
  // On Windows the console tells the binary itself, and `kill` would end it with no clean-up.
  process.on(signal, () => isWindows || child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  // End in the same way. If Node ignores that signal, use the code that a shell would report.
  process.exitCode = 128 + os.constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
