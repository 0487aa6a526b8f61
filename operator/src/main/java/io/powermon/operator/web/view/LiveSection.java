package io.powermon.operator.web.view;

import org.jspecify.annotations.Nullable;

/**
 * The section of the page that is fetched again every few seconds.
 *
 * @param whyNotLive empty unless {@code figures} is null
 * @param ledgerFailure empty unless the ledger is failing
 */
public record LiveSection(@Nullable LiveView figures, String whyNotLive, String ledgerFailure) {}
