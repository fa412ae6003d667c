// What a person has set up in Claude for their checkout, and a call in a worktree would otherwise lose.
import { join, relative } from "node:path";
import { formatJson } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { type Places, settingsAt } from "./common/trust.ts";

const names = z.array(z.string()).catch([]);
const projectSchema = z.object({
  hasTrustDialogAccepted: z.boolean().catch(false),
  mcpServers: z.looseObject({}).catch({}),
  disabledMcpServers: names,
  disabledMcpjsonServers: names,
});
const stateSchema = z.object({ projects: z.record(z.string(), z.unknown()) });
const settingsSchema = z.object({
  permissions: z.object({ allow: names, ask: names, deny: names, additionalDirectories: names })
    .partial(),
});

type Permissions = z.output<typeof settingsSchema>["permissions"];

/**
 * Passes on the checkout's MCP servers, its denials and its trust. No flag gives trust, so the grants
 * that depend on it are repeated. A file that is needed goes in `folder`.
 */
export async function checkoutFlags(places: Places, folder: string): Promise<string[]> {
  const { checkout, env, home } = places;
  const state = await settingsAt(join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), stateSchema);
  const project = projectSchema.parse(Object(state?.projects[checkout.main]));
  const [user, shared, local] = await Promise.all([
    permissionsAt(join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json")),
    permissionsAt(join(checkout.dir, ".claude/settings.json")),
    permissionsAt(join(checkout.dir, ".claude/settings.local.json")),
  ]);
  // If the checkout is a linked worktree, Claude also obeys this file of the main one.
  const main = checkout.main === checkout.top
    ? {}
    : await permissionsAt(join(checkout.main, ".claude/settings.local.json"));
  const granted = (kind: keyof Permissions): string[] =>
    [project.hasTrustDialogAccepted ? shared : {}, main].flatMap((it) => it[kind] ?? []);
  const moved = [user, shared, local, main].flatMap(denialsIn)
    .flatMap((rule) => inWorktree(rule, places) ?? []);

  const { mcpServers, disabledMcpServers, disabledMcpjsonServers } = project;
  const settings = {
    permissions: { additionalDirectories: granted("additionalDirectories") },
    deniedMcpServers: disabledMcpServers.map((serverName) => ({ serverName })),
    disabledMcpjsonServers,
  };
  // A server's entry may hold a token, which any user could read in a command line.
  const servers = join(folder, "mcp.json");
  writeText(servers, formatJson({ mcpServers }));
  return [
    ["--settings", JSON.stringify(settings)],
    Object.keys(mcpServers).length > 0 ? ["--mcp-config", servers] : [],
    // In these flags, a rule's `/path` is from the folder of the call.
    granted("allow").map((rule) => `--allowedTools=${rule}`),
    [...denialsIn(main), ...moved].map((rule) => `--disallowedTools=${rule}`),
  ].flat();
}

async function permissionsAt(path: string): Promise<Permissions> {
  return (await settingsAt(path, settingsSchema))?.permissions ?? {};
}

/** Nobody is there to ask. */
function denialsIn({ deny = [], ask = [] }: Permissions): string[] {
  return [...deny, ...ask];
}

/** The same rule for the worktree, if it names a path in the checkout as `//path` or `~/path`. */
function inWorktree(rule: string, { checkout, worktree, home }: Places): string | undefined {
  const start = [`(/${checkout.top}/`, `(~/${relative(home, checkout.top)}/`]
    .find((it) => rule.includes(it));
  return start && rule.replace(start, () => `(/${worktree.top}/`);
}
