import { followed, task } from "../follow_up/project.ts";
import { mockGitHub } from "./mock_github.ts";

export const START = "--agent custom --check 'sh check.sh' --yes";

/** A project with no loop.sh, whose remote is a bare repository that a mock GitHub stands in front of. */
export async function hosted(options) {
  const loop = await followed(options);
  const remote = (command) => loop.sh(`git -C ~/remote.git ${command}`);
  const tipOf = (branch) => remote(`for-each-ref --format='%(objectname)' 'refs/heads/${branch}'`);
  const hub = mockGitHub(tipOf);
  await loop.sh(`git rm -q loop.sh && git commit -qm Bare && git branch -M trunk &&
    git init -q --bare ~/remote.git && git remote add origin ${hub.remote} &&
    git config remote.origin.pushurl ~/remote.git && git push -q origin trunk`);
  loop.plans([task("A")]);
  const { gives } = loop;
  return Object.assign(loop, {
    hub,
    remote,
    tipOf,
    gives: (expected, line, env) => gives(expected, line, { ...hub.env, COLUMNS: "100", ...env }),
    /** What has been sent that changes something. */
    posts: () => hub.requests.filter((line) => !/^GET|graphql/.test(line)),
    async [Symbol.asyncDispose]() {
      await hub.close();
      loop[Symbol.dispose]();
    },
  });
}

/** The same, with the run `a`, which has finished issue 1 and has a pull request. */
export async function published(options) {
  const loop = await hosted(options);
  loop.hub.issue("Write A");
  await loop.gives(0, `loop start --issue 1 --name a --pr ${START}`);
  return loop;
}
