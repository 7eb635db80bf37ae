// The build puts this in place of the SDK client's platform shims, which load Ajv at every start.

export const CORS_IS_POSSIBLE = false;

/** The SDK validates only against an output schema, and is never given one. */
export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("The SDK's JSON Schema validator is not part of this build.");
  }
}
