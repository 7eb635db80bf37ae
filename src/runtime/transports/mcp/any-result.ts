/** A result schema that takes anything: SDK v1 reads it as a Zod 3 schema, v2 as a Standard Schema. */
export const ANY_RESULT = {
  safeParse: (data: unknown) => ({ success: true, data }),
  "~standard": {
    version: 1,
    vendor: "mcp-project",
    types: undefined as { input: unknown; output: Record<string, unknown> } | undefined,
    validate: (value: unknown) => ({ value: value as Record<string, unknown> }),
  },
} as const;
