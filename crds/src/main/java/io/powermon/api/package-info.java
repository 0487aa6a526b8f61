/**
 * The {@code powermon.io} API. The CRDs and the API reference are generated from these classes.
 *
 * <p>Constructors fill in what is missing, so an object from an older or newer version reads like a current one.
 * Enum constants are spelled as they are on the wire.
 */
@NullMarked
package io.powermon.api;

import org.jspecify.annotations.NullMarked;
