/** Which sources there are, and in which order the settings put them. */
@NullMarked
package io.powermon.agent.source.catalog;

import org.jspecify.annotations.NullMarked;
