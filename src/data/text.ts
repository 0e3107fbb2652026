import { SourceError } from "./errors.ts";

/** A text file however it was saved: UTF-8 or UTF-16, with or without a BOM. Line ends become "\n". */
export function decodeText(bytes: Uint8Array, file: string): string {
  return decodeExactly(bytes, file).replace(/\r\n?/g, "\n");
}

/** As `decodeText`, and what is not Unicode at all is taken as Windows-1252, which spreadsheets save by default. */
export function decodeSpreadsheetText(bytes: Uint8Array, file: string): string {
  if (/^(504b0304|d0cf11e0)/.test(Buffer.from(bytes.subarray(0, 4)).toString("hex")))
    throw new SourceError("this is a workbook; save the sheet as CSV", file);
  try {
    return decodeText(bytes, file);
  } catch (error) {
    // With any sound UTF-8 in it, it is UTF-8 that was damaged or cut.
    const lossy = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    if (encodingOf(bytes) !== "utf-8" || /[^\0-\x7f\uFFFD]/.test(lossy)) throw error;
    // Unless it streams, Node 20 decodes this as Latin-1, which has no euro sign and no dashes.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true }).replace(/\r\n?/g, "\n");
  }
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
