import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { startRally, startRiff } from "../../mod.ts";
import * as host from "./host.ts";
import { modelConfig, models } from "./model.ts";
import { scratch } from "./scratch.ts";

/** A scratch project whose engines a, b and c run in this process. Its sessions are named "s". */
export function project(scripts = {}, files = {}) {
  const folder = scratch(files);
  const { calls, engines, scripts: live } = models({ a: null, b: null, c: null, ...scripts });
  const options = { dir: folder.dir, engines, name: "s" };
  return Object.assign(folder, {
    calls,
    options,
    scripts: live,
    kinds: () => calls.map(({ engine, kind }) => `${engine} ${kind}`),
    rally: (request = {}) =>
      startRally({ topic: "Retries", host: "a", backend: "b", ...request }, options),
    riff: (request = {}) =>
      startRiff({ theme: "Slow builds", engines: ["a", "b"], ...request }, options),
  });
}

/** A scratch project for the command line, with command engines a, b and c and no others. */
export function cliProject(files = {}) {
  const folder = scratch({ "riffloop.yaml": modelConfig("a", "b", "c"), ...files });
  const riffloop = (line, { cwd = folder.dir, env } = {}) =>
    host.riffloop(line, {
      cwd,
      env: { ...Deno.env.toObject(), COLUMNS: "80", RIFFLOOP_DEPTH: "", ...env },
    });
  return Object.assign(folder, {
    riffloop,
    calls: () => folder.has("calls.log") ? folder.read("calls.log").trim().split("\n") : [],
    async state(args) {
      const { code, stdout } = await riffloop(`${args} --json`);
      return { code, ...JSON.parse(stdout) };
    },
  });
}

/** Every file under a folder, by relative path. */
export function filesIn(dir) {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(dir, path), readFileSync(path, "utf8")]));
}

/** Text without the parts of a report that depend on the machine's speed. */
export function timeless(report) {
  return report.replace(/ · [^·\n]* of engine time/, "").replace(/(?<=riffloop: \w+) \w+/, "");
}
