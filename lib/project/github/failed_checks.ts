// Only those with write access can report on a commit, so a check's words are taken as they are.
import * as z from "../../files/zod.ts";
import type { NewComment } from "../../loop/run/requests.ts";
import { bothEnds, excerpt } from "../../text/excerpt.ts";
import { oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { type GitHub, ifFound } from "./github.ts";
import { bodySchema } from "./trust.ts";

/** What a check run or a commit status says. `log` is the path of its log, if it has one. */
interface Check {
  key: string;
  name: string;
  state: string;
  url: string | null;
  said: string[];
  log?: string;
}

const checkRunSchema = z.object({
  id: z.int(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  output: z.object({ title: bodySchema, summary: bodySchema, text: bodySchema }),
  app: z.object({ slug: z.string() }).nullish(),
}).transform(({ id, name, conclusion, html_url: url, output, app }): Check => {
  const log = app?.slug === "github-actions" ? `actions/jobs/${id}/logs` : undefined;
  return {
    key: `check ${id}`,
    name,
    state: conclusion ?? "pending",
    url,
    said: Object.values(output),
    log,
  };
});

const statusSchema = z.object({
  id: z.int(),
  context: z.string(),
  state: z.string(),
  description: bodySchema,
  target_url: z.string().nullable(),
}).transform(({ id, context: name, state, description, target_url: url }): Check => (
  { key: `status ${id}`, name, state, url, said: [description] }
));

/** Those that have failed on a pull request's last commit and are not `known`, and how many are still running. */
export async function failedChecksOn(
  github: GitHub,
  { pull, known }: { pull: { html_url: string; head: { sha: string } }; known: Set<string> },
): Promise<{ failed: NewComment[]; pending: number }> {
  const commit = `commits/${pull.head.sha}`;
  const all = [
    ...await github.list(`${commit}/check-runs`, { key: "check_runs", item: checkRunSchema }),
    ...await github.list(`${commit}/status`, { key: "statuses", item: statusSchema }),
  ];
  const failed: NewComment[] = [];
  for (const { key, name, state, url: own, said, log = "" } of all) {
    if (!/^(failure|error|timed_out)$/.test(state) || known.has(key)) continue;
    const printed = log && printable(await ifFound(github.text(log)) ?? "").replace(/^\S+Z /gm, "");
    const text = [bothEnds(said.filter(Boolean).join("\n"), 2000), excerpt(printed, 6000)];
    const url = own || pull.html_url;
    const about = `the failed check ${oneLine(printable(name))}`;
    failed.push({
      key,
      about,
      text: text.join("\n\n").trim() || `It gave no reason. See ${url}`,
      url,
    });
  }
  return { failed, pending: all.filter(({ state }) => state === "pending").length };
}
