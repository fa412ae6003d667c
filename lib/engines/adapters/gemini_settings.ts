// What a person has set up in Gemini, and a loop's call would lose unless it were passed on.
// `policyPaths` is not passed on from the system's settings, or for a path with a comma in it.
import { dirname, join } from "node:path";
import { formatJson } from "../../files/json.ts";
import { realPathOf } from "../../files/stat.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import type { Environment } from "../../process/environment.ts";
import type { WorkRequest } from "../adapter.ts";
import { environmentOf, nearestDecision, type Places, settingsAt } from "./common/trust.ts";

const trustSchema = z.record(z.string(), z.enum(["TRUST_FOLDER", "TRUST_PARENT", "DO_NOT_TRUST"]));
const folderTrust = z.object({ enabled: z.boolean().optional() }).optional();
const settingsSchema = z.object({
  policyPaths: z.array(z.string()).default([]),
  security: z.object({ folderTrust }).optional().catch(undefined),
});

/** Gives Gemini a copy, in `folder`, of its list of trusted folders. There the worktree ranks as the checkout. */
export async function trustVariables(
  { worktree, checkout, ...environment }: Places,
  folder: string,
): Promise<Record<string, string>> {
  const levels = await trustLevels(environment);
  // Gemini says itself what is wrong with a broken list.
  if (!levels) return {};
  const level = isListedAsTrusted(checkout.dir, levels) ? "TRUST_FOLDER" : "DO_NOT_TRUST";
  const copy = join(folder, "trustedFolders.json");
  writeText(copy, formatJson({ ...levels, [worktree.dir]: level }));
  return { GEMINI_CLI_TRUSTED_FOLDERS_PATH: copy };
}

/** The policies that Gemini loads by itself. Once it is given a `--policy`, it loads only those given. */
export async function ownPolicies(request: WorkRequest): Promise<string[]> {
  const environment = environmentOf(request);
  const user = await settingsAt(homeFile("settings.json", environment), settingsSchema);
  const project = await trustsProject(request.cwd, { environment, user })
    ? await settingsAt(join(request.cwd, ".gemini/settings.json"), settingsSchema)
    : undefined;
  const paths = [user, project].flatMap((settings) => settings?.policyPaths ?? []);
  return paths.length > 0 ? paths.map((path) => expand(path, environment)) : ["~/.gemini/policies"];
}

/** Whether Gemini reads the settings in `dir`. `--skip-trust` does not make it. */
async function trustsProject(
  dir: string,
  { environment, user }: { environment: Environment; user?: z.output<typeof settingsSchema> },
): Promise<boolean> {
  const { env } = environment;
  const forced = env.GEMINI_CLI_TRUST_WORKSPACE;
  if (env.GEMINI_RESTRICTED_MODE === "true" || forced === "false") return false;
  if (forced === "true" || user?.security?.folderTrust?.enabled === false) return true;
  return isListedAsTrusted(realPathOf(dir), await trustLevels(environment) ?? {});
}

function trustLevels(environment: Environment): Promise<z.output<typeof trustSchema> | undefined> {
  const file = environment.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ||
    homeFile("trustedFolders.json", environment);
  return settingsAt(file, trustSchema);
}

function isListedAsTrusted(dir: string, levels: z.output<typeof trustSchema>): boolean {
  const decisions = Object.entries(levels).map((
    [path, level],
  ): [string, boolean] => [
    level === "TRUST_PARENT" ? dirname(path) : path,
    level !== "DO_NOT_TRUST",
  ]);
  return nearestDecision(dir, decisions) ?? false;
}

/** A path in Gemini's own folder. */
export function homeFile(name: string, { env, home }: Environment): string {
  return join(env.GEMINI_CLI_HOME || home, ".gemini", name);
}

/** Gemini fills in `$NAME`, `${NAME}` and `${NAME:-default}` in its settings, but not in an option. */
function expand(text: string, { env }: Environment): string {
  return text.replace(
    /\$(?:(\w+)|\{(\w+)(?::-([^}]*))?\})/g,
    (whole, bare, braced, fallback) => env[bare ?? braced] ?? fallback ?? whole,
  );
}
