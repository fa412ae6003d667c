// `loop pr`: the only code that pushes or posts anything.
import { InputError, RiffloopError } from "../../errors.ts";
import { formatJson, jsonAt } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { Git } from "../../git/git.ts";
import { RunFolder } from "../../loop/run/run_folder.ts";
import { describeReport } from "../../loop/view/describe_report.ts";
import { recordOf } from "../../loop/view/open_record.ts";
import { reportOf } from "../../loop/view/read_report.ts";
import { PULL_REQUEST } from "../../loop_script/paths.ts";
import { environmentFrom } from "../../process/environment.ts";
import { secretMaskerFor } from "../../secrets/find_secrets.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { toMarkdown } from "../../text/markdown.ts";
import { clipped, firstLine, shellWord } from "../../text/phrases.ts";
import type { PickedRun } from "../runs/pick_run.ts";
import { type GitHub, ifFound } from "./github.ts";

/** The owner and the name in a remote's address. */
const HOSTED = /^(?:\w+:\/\/[^/]+\/|[^/]+:)([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;

const [BEGINS, ENDS] = ["<!-- riffloop report -->", "<!-- end of riffloop report -->"];

/** GitHub takes 65,536 characters, and the person may add some of their own. */
const LONGEST_REPORT = 60_000;
const CUT = "*The rest is too long for GitHub. `riffloop loop report` prints all of it.*\n";

/** A block of code, a span of it, or an escaped backtick, which begins neither. */
const CODE = /^(?:> )?(`{3,})[^]*?^(?:> )?\1$|\\[\\`]|(`+).*?\2/;
/** What would notify a person, or refer to an issue and perhaps close it. */
const MENTION = /(\B@(?=\w)|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d))/;
const CODE_OR_MENTION = new RegExp(`${CODE.source}|${MENTION.source}`, "gim");
const WORD_JOINER = "\u2060";

const pullSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  body: z.string().nullable(),
  head: z.object({ sha: z.string() }),
});

/** A pull request, as GitHub has it. */
export type OpenPullRequest = z.output<typeof pullSchema>;

const publishedSchema = z.object({ number: z.int(), url: z.string(), commit: z.string() });

/** A run's pull request, and the commit that was last pushed to it. */
export type Published = z.output<typeof publishedSchema>;

/** A run that is on a branch, seen from the person's checkout. */
export class PullRequest {
  readonly #git: Git;
  readonly #branch: string;

  constructor(private readonly run: PickedRun, private readonly github: GitHub) {
    if (!run.branch || !run.checkout) {
      throw new InputError(
        `The run ${run.name} has no branch, and so no pull request. Its work is in your checkout.`,
      );
    }
    this.#git = new Git(run.checkout);
    this.#branch = run.branch.name;
  }

  /** The one that is open for the branch, whoever opened it. */
  async find(): Promise<OpenPullRequest | undefined> {
    const query = new URLSearchParams({ head: await this.#head(), state: "open" });
    return (await this.github.list(`pulls?${query}`, { item: pullSchema }))[0];
  }

  /** Refuses if the pull request has commits that the branch lacks, since more work could not be pushed. */
  async refuseIfBehind({ head }: OpenPullRequest): Promise<void> {
    if (await this.#git.isAncestor(head.sha, await this.#tip())) return;
    throw new RiffloopError(
      `Cannot revise: its pull request has gone ahead. ${await this.#howToCatchUp()}`,
    );
  }

  /** Publishes the branch, unless it has no commit that is new. */
  async publishIfNew(signal?: AbortSignal): Promise<void> {
    if (await this.#hasWork() && !await this.#isPublished()) await this.publish(signal);
  }

  /** Pushes the branch, and opens a draft whose body is the report, or brings the open one up to date. */
  async publish(signal?: AbortSignal): Promise<Published & { is_new: boolean }> {
    const { run, github } = this;
    const open = await this.find();
    const obstacle = await this.#obstacle({ isNew: !open });
    if (obstacle) throw new InputError(`Cannot open a pull request: ${obstacle}`);
    const { title, report } = await describePullRequest(run);
    const commit = await this.#push(signal);
    const body = withReport(open?.body ?? "", report);
    const { number, html_url: url } = open
      ? await github.send(`pulls/${open.number}`, {
        method: "PATCH",
        body: { body },
        reply: pullSchema,
      })
      : await github.send("pulls", {
        method: "POST",
        body: { title, body, head: await this.#head(), base: await this.#base(), draft: true },
        reply: pullSchema,
      });
    if (run.run instanceof RunFolder) {
      run.run.write(PULL_REQUEST, formatJson({ number, url, commit }));
    }
    return { number, url, commit, is_new: !open };
  }

  async #obstacle({ isNew }: { isNew: boolean }): Promise<string | undefined> {
    const branch = this.#branch;
    if (branch === this.github.defaultBranch) {
      return `${branch} is the default branch, and a push would skip the review.`;
    }
    if (!isNew) return undefined;
    if (!await this.#hasWork()) return `${branch} has no commit of its own.`;
    if (!await this.#isPublished()) return undefined;
    return `${
      publishedFor(this.run)!.url
    } has been merged or closed, and the run has no commit since.`;
  }

  async #hasWork(): Promise<boolean> {
    const base = await this.#git.idOf(`refs/heads/${this.run.branch!.base ?? ""}`);
    return !await this.#git.isAncestor(await this.#tip(), base || "HEAD");
  }

  async #isPublished(): Promise<boolean> {
    return publishedFor(this.run)?.commit === await this.#tip();
  }

  async #howToCatchUp(): Promise<string> {
    const words = [
      "git",
      "-C",
      this.run.dir,
      "pull",
      "--no-rebase",
      await this.#remote(),
      this.#branch,
    ];
    return `To take in its commits, run:\n  ${words.map(shellWord).join(" ")}`;
  }

  /** It pushes one commit to one branch, whatever the person's settings would add. */
  async #push(signal?: AbortSignal): Promise<string> {
    const [branch, remote, commit] = [this.#branch, await this.#remote(), await this.#tip()];
    const args = [
      "push",
      "--no-follow-tags",
      "--",
      remote,
      `refs/heads/${branch}:refs/heads/${branch}`,
    ];
    const { code, stdout, stderr } = await this.#git.try(args, { runsHooks: true, signal });
    if (code === 0) return commit;
    const advice = /fetch first|non-fast-forward/.test(stderr)
      ? `\n${await this.#howToCatchUp()}`
      : "";
    const said = bothEnds(`${stdout}${stderr}`.replace(/^hint:.*\n/gm, ""), 2000);
    throw new RiffloopError(
      `Cannot push ${branch} to ${remote}, so nothing was posted. Git says:\n${said}${advice}`,
    );
  }

  #tip(): Promise<string> {
    return this.#git.idOf(`refs/heads/${this.#branch}`);
  }

  /** The remote that git would push the branch to. */
  async #remote(): Promise<string> {
    const git = this.#git;
    const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
    const own = `branch.${this.#branch}`;
    const named = await Promise.all(
      [`${own}.pushremote`, "remote.pushdefault", `${own}.remote`].map((it) => git.setting(it)),
    );
    return named.find((it) => it && it !== ".") ?? (remotes.length === 1 ? remotes[0]! : "origin");
  }

  /** As in `owner:branch`. The remote may be a fork. */
  async #head(): Promise<string> {
    const remote = await this.#remote();
    const urls = await Promise.all(
      ["pushurl", "url"].map((it) => this.#git.setting(`remote.${remote}.${it}`)),
    );
    const hosted = urls.map((url) => HOSTED.exec(url)?.[1]).find(Boolean);
    return `${hosted ? await this.github.ownerOf(hosted) : this.github.owner}:${this.#branch}`;
  }

  /** The branch that the run began on, if GitHub has it. */
  async #base(): Promise<string> {
    const { base } = this.run.branch!;
    const isThere = base && await ifFound(this.github.text(`branches/${encodeURIComponent(base)}`));
    return isThere ? base : this.github.defaultBranch;
  }
}

/** What `loop pr` last did for a run. */
export function publishedFor({ run }: Pick<PickedRun, "run">): Published | undefined {
  return jsonAt(run.path(PULL_REQUEST), publishedSchema);
}

/** The title of a run's pull request, and riffloop's part of its body: the report, made fit for others. */
async function describePullRequest(
  run: PickedRun,
): Promise<{ title: string; report: string }> {
  const opened = recordOf(run);
  // What a blocked agent asks for is often a login, which need not look like any known secret.
  const record = opened.record.filter((event) => event.type !== "note" || !event.is_answer);
  const full = reportOf({ ...opened, record, commands: null });
  const report = await secretMaskerFor(run.checkout!.top)(full);
  let text = "";
  for (const block of describeReport(report)) {
    const more = `${inert(toMarkdown([block]))}\n`;
    if (text.length + more.length > LONGEST_REPORT) {
      text += CUT;
      break;
    }
    text += more;
  }
  const closes = run.assignment?.issue ? `Closes #${run.assignment.issue.number}\n\n` : "";
  const title = clipped(firstLine(report.objective) || run.name, 200);
  return { title, report: closes + text.trimEnd() };
}

/** A pull request's `body` with this report in place of any earlier one. What a person wrote round it stays. */
function withReport(body: string, report: string): string {
  const [from, to] = [body.indexOf(BEGINS), body.lastIndexOf(ENDS)];
  const marked = `${BEGINS}\n\n${report}\n\n${ENDS}`;
  return from >= 0 && to > from
    ? body.slice(0, from) + marked + body.slice(to + ENDS.length)
    : `${body}\n\n${marked}`.trimStart();
}

/** The same Markdown, less the home folder's name, and with no words that GitHub would act on. */
function inert(markdown: string): string {
  return markdown.replaceAll(`${environmentFrom().home}/`, "~/")
    .replace(
      CODE_OR_MENTION,
      (found, _fence, _ticks, mention) => mention ? found + WORD_JOINER : found,
    );
}
