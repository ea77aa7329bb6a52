// A direction as the safetensors file that lrh_core/export/direction_files.py writes and reads.

/** @import { Concept, LiveData } from "./live-data.js" */

/**
 * @param {LiveData} data
 * @param {Concept} concept
 */
export function directionFile({ format, model, revision }, { title, ends, method, strengths, safe, directions }) {
  const provenance = {
    ...format,
    name: title,
    concept: title,
    revision,
    limit: Math.max(...strengths),
    safe_range: safe,
    directions: directions.map(({ offset, scale, layer }) => ({ offset, scale, layer, model, method, ends })),
  };
  const tensors = directions.map(({ layer, vector: { length, byteLength } }, at) => [
    `layer.${layer}`,
    { dtype: "F32", shape: [length], data_offsets: [at * byteLength, (at + 1) * byteLength] },
  ]);
  const described = {
    __metadata__: { "linear_lab.provenance": JSON.stringify(provenance) },
    ...Object.fromEntries(tensors),
  };
  const header = new TextEncoder().encode(JSON.stringify(described));
  const padding = " ".repeat((8 - (header.length % 8)) % 8);
  const size = BigUint64Array.of(BigInt(header.length + padding.length));
  return new Blob([size, header, padding, ...directions.map(({ vector }) => new Float32Array(vector))]);
}
