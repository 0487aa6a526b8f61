/** Simulated hardware for the demo and the tests. None of it ships. */
@NullMarked
package io.powermon.e2e.hardware;

import org.jspecify.annotations.NullMarked;
