import { SourceError } from "./errors.ts";

/** A text file however it was saved: UTF-8 or UTF-16, with or without a BOM. Line ends become "\n". */
export function decodeText(bytes: Uint8Array, file: string): string {
  return decodeExactly(bytes, file).replace(/\r\n?/g, "\n");
}

function decodeExactly(bytes: Uint8Array, file: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lossy.slice(0, lossy.indexOf("\uFFFD")).split("\n").length;
    throw new SourceError(
      `this is not valid ${encoding.toUpperCase()} text; save the file as UTF-8`,
      file,
      line,
    );
  }
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}
