package io.powermon.ledger.query;

import java.time.Instant;

/**
 * The mean power in one quarter hour or day, of the nodes that sent energy, over the time that was measured.
 *
 * @param nodes counted by their measured time, so two that each measured half as long as the others count as one
 */
public record PowerPoint(Instant starts, double watts, int nodes) {}
