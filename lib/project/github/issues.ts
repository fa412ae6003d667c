// Issues, as the objectives of runs.
import { InputError } from "../../errors.ts";
import * as z from "../../files/zod.ts";
import type { Assignment } from "../../loop/run/run_folder.ts";
import { printable } from "../../text/printable.ts";
import { type GitHub, ifFound } from "./github.ts";
import { authorSchema, bodySchema, type Confirm, Trust, type Writing } from "./trust.ts";

const issueSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  title: z.string(),
  body: bodySchema,
  user: authorSchema,
  pull_request: z.unknown().optional(),
});

/** An issue, with who wrote it. */
type Issue = Required<Pick<Assignment, "issue">> & Writing;

/** The issue that a person has typed, as in 12 or #12. */
export async function issueNumbered(
  github: GitHub,
  { typed, confirm }: { typed: string; confirm?: Confirm },
): Promise<Issue> {
  const refusal = (cause: string): Error => new InputError(`Cannot take issue ${typed}: ${cause}`);
  const number = /^#?(\d{1,9})$/.exec(typed.trim())?.[1];
  if (!number) throw refusal("give its number, as in --issue 12.");
  const found = await ifFound(github.get(`issues/${number}`, issueSchema));
  if (!found) throw refusal(`${github.owner}/${github.name} has no such issue.`);
  if (found.pull_request) throw refusal("it is a pull request.");
  const issue = issueOf(found);
  if (await new Trust(github, confirm).takes(issue)) return issue;
  throw refusal(
    `${issue.author || "its author"} is not known to have write access.` +
      (confirm
        ? ""
        : " To read it and confirm it, give this command on a terminal, without --yes."),
  );
}

/** The open issues that have a label, oldest first. */
export async function issuesLabelled(github: GitHub, label: string): Promise<Issue[]> {
  const query = new URLSearchParams({ labels: label, state: "open", direction: "asc" });
  const all = await github.list(`issues?${query}`, { item: issueSchema });
  return all.filter((it) => !it.pull_request).map(issueOf);
}

function issueOf(
  { number, html_url: url, title, body, user }: z.output<typeof issueSchema>,
): Issue {
  const text = `${printable(title)}\n\n${body}`.trim();
  return { text, issue: { number, url }, author: user, what: `issue #${number}` };
}
