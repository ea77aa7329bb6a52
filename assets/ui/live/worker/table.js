// A matrix in 8 bits, as lrh_core/methods/quantisation.py writes it.

const LARGEST_BLOCK = 32;

export class Table {
  /**
   * @param {Uint8Array} bytes
   * @param {number} width
   */
  constructor(bytes, width) {
    this.width = width;
    // The largest power of two that divides the width.
    this.block = Math.min(LARGEST_BLOCK, width & -width);
    const count = bytes.length / (1 + Float32Array.BYTES_PER_ELEMENT / this.block);
    this.rows = Math.round(count / width);
    this.steps = new Int8Array(bytes.buffer, bytes.byteOffset, this.rows * width);
    this.scales = new Float32Array(bytes.slice(this.steps.length).buffer);
  }

  /** @param {number} number */
  row(number) {
    const { width, block, steps, scales } = this;
    const row = new Float32Array(width);
    for (let at = 0, place = number * width; at < width; at += 1, place += 1) {
      row[at] = steps[place] * scales[Math.floor(place / block)];
    }
    return row;
  }
}
