// Takes a page's reels, each a compressed stretch of frames, and gives any frame by its number.

import { Decoder } from "./frames.js";

async function inflated(base64) {
  const packed = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(
    await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer(),
  );
}

export class Reels {
  #reels;
  #open = {};

  /** Each reel is its count of frames, and their bytes in base64. */
  constructor(reels) {
    this.#reels = reels;
  }

  /** One call must end before the next starts. */
  async frame(number) {
    let reel = 0;
    while (number >= this.#reels[reel][0]) number -= this.#reels[reel++][0];
    if (this.#open.reel !== reel) {
      this.#open = { reel, bytes: await inflated(this.#reels[reel][1]), decoder: new Decoder(), end: 0, frames: [] };
    }
    const open = this.#open;
    while (open.frames.length <= number) {
      const [frame, end] = open.decoder.decode(open.bytes, open.end);
      open.frames.push(frame);
      open.end = end;
    }
    return open.frames[number];
  }
}
