package io.powermon.agent.kube.nodepower;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The node, pod and version that a report names as its sender. */
public record Identity(String node, @Nullable String podUid, Instant startTime, String version) {}
