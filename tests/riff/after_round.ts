import { addRiffMove } from "../../mod.ts";

/** Plays a riff's first round. Returns a function that makes a move, and plays its turn. */
export async function afterRound(p, request = {}) {
  const riff = await p.riff(request);
  await riff.run();
  const move = async (move) => {
    await addRiffMove(riff, move);
    return await riff.run();
  };
  return Object.assign(move, { riff });
}
