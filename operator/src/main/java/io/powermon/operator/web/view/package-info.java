/** What the templates show: figures from the cluster and the ledger, turned into text, lengths and CSS classes. */
@NullMarked
package io.powermon.operator.web.view;

import org.jspecify.annotations.NullMarked;
