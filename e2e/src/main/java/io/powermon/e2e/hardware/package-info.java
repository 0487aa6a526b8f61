/** Simulated hardware for the demo and the tests. It needs nothing but the JDK, and none of it ships. */
@NullMarked
package io.powermon.e2e.hardware;

import org.jspecify.annotations.NullMarked;
