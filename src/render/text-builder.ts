const BATCH = 4096;

/** Long text made of many small pieces. They are joined in batches, so that they are garbage while that is cheap. */
export class TextBuilder {
  length = 0;
  private done = "";
  private batch = "";

  add(text: string): void {
    this.length += text.length;
    if ((this.batch += text).length < BATCH) return;
    // To read a character makes V8 join the pieces.
    this.batch.charCodeAt(0);
    this.done += this.batch;
    this.batch = "";
  }

  toString(): string {
    this.done += this.batch;
    this.batch = "";
    return this.done;
  }
}
