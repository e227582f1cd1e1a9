// osascript -l JavaScript - ARGUMENT, with the folder of a FakeOsascript before them and the script on standard input.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const { App } = require("./app.js");
const { application } = require("./specifier.js");
const { file, read, log, fail, violation, FilePath } = require("./support.js");

const [flag, language, place, ...argv] = process.argv.slice(3);
const source = fs.readFileSync(0, "utf8");
const [, script] = /^\/\/# sourceURL=(.+)$/m.exec(source);
const opened = new Map();

function Application(name) {
  const setups = fs.readdirSync(file(".")).filter((entry) => entry.endsWith(".app.json")).map(read);
  const setup = setups.find((app) => [app.name, app.id].some((known) => known.toLowerCase() === name.toLowerCase()));
  if (!setup) violation(`the test has not installed the app "${name}"`);
  if (!opened.has(setup.name)) opened.set(setup.name, application(new App(setup)));
  return opened.get(setup.name);
}
Application.currentApplication = () => Application("Standard Additions");

function runScript() {
  const globals = vm.createContext({ Application, Path: (text) => new FilePath(text), delay() {} });
  vm.runInContext(source, globals, { filename: script });
  return globals.run(argv);
}

function strike({ kind, number }) {
  // The wording is localised on a real Mac, and may hold parentheses of its own.
  if (kind === "error") fail(number, "Fehler (1) bei der Ausführung.");
  if (kind === "garble") process.stdout.write("Ready.\n");
  if (kind === "hang") setTimeout(() => {}, 300_000);
  if (kind === "flood") {
    const more = (error) => error || process.stdout.write("x".repeat(1 << 20), more);
    more();
  }
}

try {
  if (flag !== "-l" || language !== "JavaScript" || place !== "-" || argv.length !== 1) {
    violation("expected -l JavaScript - ARGUMENT");
  }
  const run = { script: path.parse(script).name, argument: JSON.parse(argv[0]), pid: process.pid };
  log("runs", run);
  const fault = fs.existsSync(file("fault.json")) && read("fault.json");
  const strikes =
    fault && [null, run.script].includes(fault.script) && [null, run.argument.action].includes(fault.action);
  const reply = strikes && !fault.after ? undefined : runScript();
  if (strikes) strike(fault);
  else if (reply !== undefined) process.stdout.write(`${reply}\n`);
} catch (error) {
  if (["ReferenceError", "SyntaxError", "TypeError"].includes(error.name)) log("violations", String(error));
  process.stderr.write(`${script}: execution error: Error: ${error} (${error.errorNumber ?? -2700})\n`);
  process.exitCode = 1;
}
