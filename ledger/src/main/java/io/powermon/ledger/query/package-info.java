/**
 * Reads the ledger. ReportSums sums the energy in a range, NodeCoverage says how much of the range was measured, and
 * Report makes rows of both.
 */
@NullMarked
package io.powermon.ledger.query;

import org.jspecify.annotations.NullMarked;
