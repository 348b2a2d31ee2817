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
  return (Math.min(...Array.from({ length: 12 }, () => batch(runs))) * 1000) / runs;
}
