// nDCG as `sensebridge eval` has it: linear gain, and an ideal order over all the judgements.

export const DEPTH = 10;

const dcg = (gains) =>
  gains
    .slice(0, DEPTH)
    .reduce((sum, gain, place) => sum + Math.max(gain, 0) / Math.log2(place + 2), 0);

/** `grades` maps id to grade. An unjudged hit gains nothing. Null if nothing is relevant. */
export function ndcg(ids, grades) {
  const ideal = dcg([...grades.values()].sort((a, b) => b - a));
  // Two indices behind one name may share an id, which must not earn its gain twice.
  const gains = ids.map((id, place) => (ids.indexOf(id) === place ? (grades.get(id) ?? 0) : 0));
  return ideal > 0 ? dcg(gains) / ideal : null;
}
