// The secrets of a project: those in its .env files, and those in the environment.
import { join } from "node:path";
import { namesIn } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { statOf } from "../files/stat.ts";
import { gitList, type Repository, repositoryOf, textsInCommit } from "../git/repository.ts";
import { parseStatus, STATUS } from "../git/status.ts";
import { isEnvFile, type Secret, secretsInEnvironment, secretsInFile } from "./recognise.ts";
import { Secrets } from "./secrets.ts";

interface Project {
  repository?: Repository;
  env: Record<string, string>;
  /** Any files to look at that are in a folder which git ignores. They are from the repository's top. */
  files?: string[];
}

/** Whatever may be a secret, for the project in `dir`. */
export async function possibleSecrets(
  dir: string,
  { repository, env, files = [] }: Project,
): Promise<Secret[]> {
  const top = repository?.top ?? dir;
  const { files: uncommitted, ignored } = parseStatus(repository ? await gitList(top, STATUS) : []);
  const beside = namesIn(dir).map((name) => join(repository?.prefix ?? "", name));
  const paths = new Set([...beside, ...uncommitted.keys(), ...ignored, ...files]);
  // A password manager may serve one through a pipe, and reading that would wait for a person.
  const envFiles = [...paths].filter((it) => isEnvFile(it) && statOf(join(top, it))?.isFile);
  return [
    ...envFiles.flatMap((path) => secretsInFile(textIfAny(join(top, path)), path)),
    ...secretsInEnvironment(env),
  ].filter(({ value }) => !dir.includes(value));
}

/** The `possible` secrets, without any whose value is already in one of `commits`. */
export async function unpublished(
  possible: Secret[],
  { dir, commits }: { dir: string; commits: string[] },
): Promise<Secrets> {
  if (possible.length === 0) return new Secrets();
  const texts = possible.map(({ value }) => value);
  const found = await Promise.all(commits.map((commit) => textsInCommit(dir, { commit, texts })));
  return new Secrets(possible.filter(({ value }) => !found.flat().includes(value)));
}

/** Finds the secrets that a text quotes: those of a project, and any `more`. */
export type SecretFinder = (text: string, more?: Secret[]) => Promise<Secrets>;

/** The finder for the project in `dir`. It looks when it is first asked, and reads HEAD only if a text makes that matter. */
export function secretFinderFor(dir: string): SecretFinder {
  let possible: Promise<Secret[]> | undefined;
  return async (text, more = []) => {
    possible ??= possibleAround(dir);
    const quoted = [...await possible, ...more].filter((it) =>
      new Secrets([it]).mask(text) !== text
    );
    return await unpublished(quoted, { dir, commits: ["HEAD"] });
  };
}

/** A function that masks the secrets of the project in `dir` in any JSON data. */
export function secretMaskerFor(dir: string): <T>(data: T) => Promise<T> {
  const find = secretFinderFor(dir);
  return async (data) => (await find(JSON.stringify(data))).maskData(data);
}

/** All the secrets of the project in `dir`, found ahead, for code that must check a text synchronously. */
export async function projectSecrets(dir: string): Promise<Secrets> {
  return await unpublished(await possibleAround(dir), { dir, commits: ["HEAD"] });
}

async function possibleAround(dir: string): Promise<Secret[]> {
  const repository = await repositoryOf(dir);
  return await possibleSecrets(dir, { repository, env: Deno.env.toObject() });
}
