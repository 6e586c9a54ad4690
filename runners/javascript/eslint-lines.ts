/** An ESLint formatter that prints one line for each error, as a compiler does. */
interface Result {
  filePath: string;
  messages: { line: number; message: string; ruleId: string | null }[];
}

export default function format(results: Result[]): string {
  return results
    .flatMap(({ filePath, messages }) =>
      messages.map(({ line, message, ruleId }) => `${filePath}:${line}: ${message} (${ruleId})`),
    )
    .join('\n');
}
