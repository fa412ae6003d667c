// A manifest holds a runner's keys beside a project's dependencies. Only the former are ever undone.
import { isMapping } from "../files/fields.ts";
import { formatJson } from "../files/json.ts";
import { parse } from "../text/jsonc.ts";

/** What `npm init` puts in place of a test script. */
const NPM_STUB = /no test specified/;

/** One kind of manifest. */
export interface Manifest {
  /** The named commands in it, such as npm's scripts. */
  scriptsIn(text: string): Record<string, unknown>;
  /** The text `now` with the runner's keys as they were. It is `now` itself if they have not changed. */
  undo(texts: { was: string; now: string }, isRun: (script: string) => boolean): string;
}

/** A JSON manifest, in which `keys` are the runner's, and so are the scripts that the gate runs. */
export function jsonKeys(scriptsKey: string, keys: string[]): Manifest {
  const mappingOf = (value: unknown): Record<string, unknown> => isMapping(value) ? value : {};
  const read = (text: string): Record<string, unknown> =>
    mappingOf(parse(text, [], { allowTrailingComma: true }));
  const scriptsIn = (text: string): Record<string, unknown> => mappingOf(read(text)[scriptsKey]);
  return {
    scriptsIn,
    undo(texts, isRun) {
      const [was, now] = [read(texts.was), read(texts.now)];
      const [had, has] = [scriptsIn(texts.was), scriptsIn(texts.now)];
      // A script that the gate runs, and that was not there, is part of the work. Its hooks are not.
      const wasThere = (name: string): boolean => name in had && !NPM_STUB.test(`${had[name]}`);
      const scripts = Object.keys({ ...had, ...has })
        .filter((name) => isRun(name) && (wasThere(name) || /^(pre|post)/.test(name)));
      const [oldKeys, oldScripts] = [differing(keys, was, now), differing(scripts, had, has)];
      if (Object.keys({ ...oldKeys, ...oldScripts }).length === 0) return texts.now;
      return formatJson({ ...now, ...oldKeys, [scriptsKey]: { ...has, ...oldScripts } });
    },
  };
}

/** The old value of each of `keys` that has changed. It is undefined for a new key. */
function differing(
  keys: string[],
  was: Record<string, unknown>,
  now: Record<string, unknown>,
): Record<string, unknown> {
  const changed = keys.filter((key) => JSON.stringify(was[key]) !== JSON.stringify(now[key]));
  return Object.fromEntries(changed.map((key) => [key, was[key]]));
}

/** A TOML or INI manifest, in which the sections whose names match `runners` are the runner's. */
export function sections(runners: RegExp): Manifest {
  const split = (text: string): { runners: string; others: string } => {
    const all = text.split(/^(?=\[\[?[\w."' :-]+\]\]?[ \t]*(?:#.*)?\r?$)/m);
    const isRunners = (section: string): boolean =>
      runners.test(/^\[+ *(.*?) *\]/.exec(section)?.[1] ?? "");
    const joined = (some: string[]): string =>
      some.map((it) => `${it.trim()}\n`).join("").replaceAll("\r", "");
    return {
      runners: joined(all.filter(isRunners)),
      others: joined(all.filter((it) => !isRunners(it))),
    };
  };
  return {
    scriptsIn: () => ({}),
    undo(texts) {
      const [was, now] = [split(texts.was), split(texts.now)];
      return was.runners === now.runners ? texts.now : now.others + was.runners;
    },
  };
}
