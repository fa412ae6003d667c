const END = "</think>";

/** A reply without its opening `<think>` block, in which a reasoning model may draft a whole answer. */
export function afterThinking(reply: string): string {
  const end = reply.indexOf(END);
  if (end === -1) return reply;
  const before = reply.slice(0, end);
  // Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
  const isUnopened = /(^|\n)$/.test(before) && !/```|<think>/.test(before);
  return reply.startsWith("<think>") || isUnopened ? reply.slice(end + END.length).trim() : reply;
}
