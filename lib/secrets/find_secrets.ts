// The secrets of a project: those in its .env files, and those in the environment.
import { join } from "node:path";
import { namesIn } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { statOf } from "../files/stat.ts";
import { gitList, textsInCommit } from "../git/repository.ts";
import { isEnvFile, type Secret, secretsInEnvironment, secretsInFile } from "./recognise.ts";
import { Secrets } from "./secrets.ts";

/** Every file of a repository, but for those in folders of which git tracks nothing. */
const LIST_FILES = ["ls-files", "-z", "--cached", "--others", "--directory", "--", ":/"];

/** Whatever may be a secret, for the project in `dir`. */
export async function possibleSecrets(dir: string, env: Record<string, string>): Promise<Secret[]> {
  const paths = new Set([...namesIn(dir), ...await gitList(dir, LIST_FILES)]);
  // A password manager may serve one through a pipe, and reading that would wait for a person.
  const envFiles = [...paths].filter((it) => isEnvFile(it) && statOf(join(dir, it))?.isFile);
  return [
    ...envFiles.flatMap((path) => secretsInFile(textIfAny(join(dir, path)), path)),
    ...secretsInEnvironment(env),
  ].filter(({ value }) => !dir.includes(value));
}

/** The same, less those that are committed already: on `branch` if there is one, or else at HEAD. */
export async function unpublished(
  possible: Secret[],
  { dir, branch }: { dir: string; branch?: string },
): Promise<Secrets> {
  if (possible.length === 0) return new Secrets();
  const [tip = "HEAD"] = branch
    ? await gitList(dir, [
      "log",
      "-1",
      "-z",
      "--no-show-signature",
      "--format=%H",
      `refs/heads/${branch}`,
    ])
    : [];
  const published = await textsInCommit(dir, {
    commit: tip,
    texts: possible.map((it) => it.value),
  });
  return new Secrets(possible.filter(({ value }) => !published.includes(value)));
}
