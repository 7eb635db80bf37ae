import type { Core, Globals } from "./core.js";

export const encodingGlobals: Globals = {
  install,
  lazy: ["btoa", "atob", "TextEncoder", "TextDecoder"],
  types: `
declare function btoa(text: string): string;
declare function atob(text: string): string;
declare class TextEncoder { encode(text?: string): Uint8Array }
declare class TextDecoder { constructor(encoding?: string); decode(bytes?: Uint8Array | ArrayBuffer): string }`,
};

function install({ host }: Core): Record<string, unknown> {
  return {
    btoa: (text: unknown) => host("btoa", String(text)),
    atob: (text: unknown) => host("atob", String(text)),
    TextEncoder: class {
      encode(text = ""): Uint8Array {
        return Uint8Array.from(host<string>("encode", String(text)), (byte) => byte.charCodeAt(0));
      }
    },
    TextDecoder: class {
      readonly encoding: string;
      constructor(encoding = "utf-8") {
        this.encoding = encoding;
      }
      decode(bytes: ArrayBuffer = new ArrayBuffer(0)): string {
        return host("decode", new Uint8Array(bytes).join(), this.encoding);
      }
    },
  };
}
