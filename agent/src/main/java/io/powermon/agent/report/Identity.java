package io.powermon.agent.report;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Who is reporting. */
public record Identity(String node, @Nullable String podUid, Instant startTime, String version) {}
