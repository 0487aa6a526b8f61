package io.powermon.operator.sweep;

import io.powermon.operator.drift.Verdict;
import io.powermon.operator.fleet.Fleet;
import java.util.Map;

/**
 * The result of one pass.
 *
 * @param verdicts by node, for those whose handles drift
 */
public record Sweep(Fleet fleet, Map<String, Verdict> verdicts) {}
