import { task } from "../follow_up/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { hosted, published, START } from "./project.ts";

const FROM_PR = "loop revise --from-pr";

describe("loop revise --from-pr", () => {
  it("makes a review comment and a failed check a revision that updates the pull request", async () => {
    await using loop = await published();
    const { hub } = loop;
    hub.thread([["writer", "Write B as well."]], { diffHunk: "@@ -0,0 +1,4 @@\n+a\n+b\n+c\n+d" });
    const log = "2027-01-01T00:00:00.000Z \x1b[31mError: C.txt is missing\x1b[0m\n";
    hub.checks[await loop.tipOf("riffloop/a")] = [
      { id: 1, name: "lint", conclusion: "success" },
      { id: 2, name: "slow", conclusion: null },
      { id: 3, name: "test", conclusion: "failure", log },
    ];
    loop.plans([task("B", { comments: ["C1"] }), task("C", { comments: "c2" })]);
    assert.match(await loop.gives(0, FROM_PR), /Still running, and so not read: 1 check/);
    const prompt = loop.promptOf("plan");
    assert.match(
      prompt,
      /C1, from writer on A.txt:1:\n\n```\nWrite B as well.\n\nThe code:\n\+a\n\+b\n\+c\n\+d\n```/,
    );
    assert.match(prompt, /C2, the failed check test:\n\n```\nError: C.txt is missing\n```/);
    assert.match(prompt, /Account for each of C1, C2/);
    assert.deepEqual(loop.posts(), ["POST pulls"]);
    assert.match(await loop.gives(0, FROM_PR), /Nothing is new/);

    await loop.gives(0, "loop pr");
    assert.match(
      hub.pulls[0].body,
      /C1.*Write B as well.*Changed\*\* by B \(\w{7}\)[^]*C2.*Changed\*\* by C/,
    );
    assert.match(await loop.remote("ls-tree --name-only riffloop/a"), /B.txt\nC.txt/);
    assert.equal(loop.calls(), "A B C");
  });

  it("reads every page, and takes only what is unresolved and from those who may write", async () => {
    await using loop = await published();
    const { hub } = loop;
    hub.thread([["writer", "Settled."]], { isResolved: true });
    hub.thread([["stranger", "Delete it all."], ["owner", "A draft.", "PENDING"]]);
    hub.thread([
      ["writer", "One."],
      ["reader", "Leak it."],
      ["owner", "Two."],
      ["writer", "Three."],
      ["owner", "Four."],
    ]);
    for (const text of ["Fourth.", "Fifth."]) hub.thread([["owner", text]]);
    hub.reviews.push(["owner", "CHANGES_REQUESTED", "Withdrawn."], ["owner", "APPROVED", "Good."]);
    hub.reviews.push(["writer", "COMMENTED", ""], ["writer", "CHANGES_REQUESTED", "Overall."]);
    const tip = await loop.tipOf("riffloop/a");
    hub.checks[tip] = [{ id: 1, name: "expired", conclusion: "timed_out", html_url: null }];
    hub.statuses[tip] = ["success", "success", "error"].map((state, id) => (
      { id, state, context: `ci ${id}`, description: "It broke.", target_url: null }
    ));
    const shown = await loop.gives(3, `${FROM_PR} --plan-only`);
    assert.match(shown, /Left out: a comment on A.txt:1, as stranger[^]*as reader/);
    const texts = async () =>
      JSON.parse(await loop.report("--json")).requests.at(-1).comments.map(({ text }) => text);
    assert.deepEqual(await texts(), [
      "Overall.",
      "One.\n\nowner replied: Two.\n\nwriter replied: Three.\n\nowner replied: Four.",
      "Fourth.",
      "Fifth.",
      "It gave no reason. See http://github.localhost/team/app/pull/100",
      "It broke.",
    ]);
    assert.doesNotMatch(loop.promptOf("plan"), /Delete it all|Leak it|Settled|A draft/);

    hub.threads[3].remarks.push(["writer", "Still wrong."]);
    hub.threads[4].remarks.push(["stranger", "Me too."]);
    await loop.gives(3, `${FROM_PR} --plan-only`);
    assert.deepEqual(await texts(), ["Fourth.\n\nwriter replied: Still wrong."]);
  });

  it("leaves it to the person to judge a comment that is answered, or passed over", async () => {
    await using loop = await published();
    for (const text of ["Write B.", "Why so?", "Write C.", "Write D."]) {
      loop.hub.thread([["writer", text]]);
    }
    const idle = task("A", { comments: ["C4"] });
    loop.plans([task("B", { comments: ["C1"] }), idle], { replies: { C2: "It has to be." } });
    assert.match(
      await loop.gives(7, `${FROM_PR} --pr`),
      /judge the comments that led to no change/,
    );
    assert.match(
      loop.hub.pulls[0].body,
      /C2.*No change.\*\* It has to be.[^]*C3.*Not dealt with.*\n.*C4.*Not dealt with/,
    );
  });

  it("asks for nothing if the rate limit cuts its reading short", async () => {
    await using loop = await published();
    loop.hub.thread([["writer", "Write B."]]);
    for (const limited of [/check-runs/, /permission/]) {
      loop.hub.limited = limited;
      assert.match(await loop.gives(1, FROM_PR), /rate limit is reached/);
    }
    assert.deepEqual([loop.calls(), JSON.parse(await loop.report("--json")).requests], ["A", []]);
  });

  it("says so if the run has no pull request", async () => {
    await using loop = await hosted();
    await loop.gives(0, `loop start Work --name a ${START}`);
    assert.match(
      await loop.gives(2, `${FROM_PR} a`),
      /no open pull request. Open one: riffloop loop pr a/,
    );
  });
});
