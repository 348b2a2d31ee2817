/**
 * The best of several batches, after a warm-up for the compiler.
 * @param {() => unknown} work
 * @returns {number}
 */
export function microseconds(work) {
  /** @param {number} runs */
  const batch = (runs) => {
    const start = performance.now();
    for (let run = 0; run < runs; run++) {
      if (!work()) throw new Error("a good call was refused");
    }
    return performance.now() - start;
  };
  let runs = 1;
  while (batch(runs) < 5) runs *= 2;
  for (let warming = 0; warming < 300; ) warming += batch(runs);
  // Slow work gets fewer batches.
  const [start, batches] = [performance.now(), [batch(runs), batch(runs)]];
  while (batches.length < 12 && performance.now() - start < 200) batches.push(batch(runs));
  return (Math.min(...batches) * 1000) / runs;
}
