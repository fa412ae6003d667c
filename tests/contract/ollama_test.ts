import * as host from "../support/host.ts";
import { until } from "../support/processes.ts";
import { start } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { installOllama } from "./install.ts";

const ollama = await installOllama();

function freeAddress() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return `127.0.0.1:${listener.addr.port}`;
}

describe("the real Ollama server", { skip: !ollama }, () => {
  it("is explained before it starts, while it has no models, and for an unknown model", async () => {
    using home = scratch();
    const env = { HOME: home.dir, OLLAMA_HOST: freeAddress(), OLLAMA_NO_CLOUD: "1" };
    const place = { cwd: home.dir, env };
    const ask = (call) => host.ask(call, place);
    assert.match((await ask({ name: "ollama" })).message, /nothing answers.*`ollama serve`/);

    const { child, done } = start([ollama, "serve"], { clearEnv: true, env });
    try {
      await until(async () => !/nothing answers/.test((await ask({ name: "ollama" })).message));
      assert.match((await ask({ name: "ollama" })).message, /no models\. Run `ollama pull/);
      assert.match((await ask({ name: "ollama@absent" })).message, /`ollama pull absent`/);
      const { engines } = await host.diagnose(place);
      assert.equal(engines.find(({ name }) => name === "ollama").version, "0.24.0");
    } finally {
      child.kill();
      await done;
    }
  });
});
