/** What the demo needs beside its hardware. None of it ships. */
@NullMarked
package io.powermon.e2e.demo;

import org.jspecify.annotations.NullMarked;
