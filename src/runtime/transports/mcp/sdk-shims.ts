// The build puts this file in place of the SDK's private `_shims` module, which would load Ajv at every start.
// The SDK's `jsonSchemaValidator` option is no help, because it imports that module either way.

export const CORS_IS_POSSIBLE = false;

/** The SDK uses its validator only for a tool's output schema, and we never give it one. */
export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("The SDK's JSON Schema validator is not part of this build.");
  }
}
