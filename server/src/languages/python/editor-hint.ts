/** The interpreter that is selected in VS Code's Python extension. */
interface PythonExtension {
  environments?: { getActiveEnvironmentPath(resource: unknown): { path: string } | undefined };
}

export async function pythonHint(editor: {
  extension(id: string): Promise<unknown>;
  resource: unknown;
}): Promise<{ python?: string }> {
  const api = (await editor.extension('ms-python.python')) as PythonExtension | undefined;
  return { python: api?.environments?.getActiveEnvironmentPath(editor.resource)?.path };
}
